import { expect, test } from "vitest";
import { collisions } from "../../src/patch/collisions.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const BASE = ["src/money.py", "caf\u00e9.txt", "old/README", "old/readme"];

test.each([
  [["src/Money.py"], "src/Money.py, which differs from src/money.py only in letter case"],
  [["SRC/money.py", "SRC/other.py"], "SRC, which differs from src only in letter case"],
  [["Src"], "Src, which differs from src only in letter case"],
  [["new.py", "NEW.py"], "NEW.py, which differs from new.py only in letter case"],
  [["CAF\u00c9.txt"], "only in letter case"],
  [["cafe\u0301.txt"], "only in Unicode normalisation"],
  [["old/Readme"], "old/Readme, which differs from old/README"],
])("adding %j is one collision", (added, words) => {
  expect(collisions(BASE, [...BASE, ...added]).map(({ message }) => message)).toEqual([expect.stringContaining(words)]);
});

test("a pair that the base has, and a rename to another case, are no collision", () => {
  expect(collisions(BASE, [...BASE, "old/other", "cafe.txt"])).toEqual([]);
  expect(collisions(BASE, ["SRC/Money.py", ...BASE.slice(1)])).toEqual([]);
});

test("a right fix that adds a colliding path is refused", async () => {
  await using repo = tempRepo(CART);
  const added = "--- /dev/null\n+++ b/src/Cart.js\n@@ -0,0 +1 @@\n+export {};\n";
  const patch = Buffer.concat([repo.patch({ "src/cart.js": CART_FIX }), Buffer.from(added)]);
  expect(await repo.verify({}, { patch })).toMatchObject({
    verdict: "REFUSED",
    reasons: [{ code: "paths-collide", path: "src/Cart.js" }],
  });
});
