import { expect, test } from "vitest";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";

test.each(["HEAD", "HEAD~1..HEAD"])("over HTTP, `base` has no effect on the revision %s", async (revision) => {
  await using repo = tempRepo(CART);
  const parent = repo.commit({ "README.md": "Cart\n" });
  repo.commit({ "src/cart.js": CART_FIX });
  await using server = await serveHere(repo);
  const { body } = await server.post(`${await server.add(repo)}/verify`, { revision, base: "HEAD~2" });
  expect(body.base_commit).toBe(parent);
});
