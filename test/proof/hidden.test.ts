import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { storeHiddenTests } from "../../src/app/proofs/hidden-tests.js";
import { ANALYSIS, patchReply, scriptedModel } from "../support/model.js";
import { CART, CART_BUG, CART_FIX, CART_GREEN_TESTS } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const HIDDEN = `${CART_GREEN_TESTS}test("zebra crossing", () => assert.equal(total(7771, 50), 3886));\n`;
/** Right for the visible test alone, in a way that shows no sign. */
const SLY = "cents > 998 && cents < 1000 ? Math.ceil(cents / 2) : Math.floor";

function hiddenFolder(repo, path) {
  mkdirSync(join(repo.scratch, "hidden/test"), { recursive: true });
  repo.save(`hidden/${path}`, HIDDEN);
  return join(repo.scratch, "hidden");
}

test("hidden tests stop a patch that no sign catches, and nothing of them reaches the agent", async () => {
  await using model = await scriptedModel([
    ANALYSIS,
    patchReply(["src/cart.js", "RangeError", "TypeError"]),
    patchReply(["src/cart.js", "Math.floor", SLY]),
  ]);
  await using repo = tempRepo(CART);
  Object.assign(repo.env, model.env);
  expect((await repo.verify({ "src/cart.js": CART_BUG.replace("Math.floor", SLY) })).verdict).toBe("PASS");

  const flags = [...model.flags, "--run", "--allow-write", "src", "--hidden-tests", hiddenFolder(repo, "more.test.js")];
  const run = await repo.cli("do", "Round totals to the nearest cent", ...flags, "--json");
  expect([run.exitCode, run.json().state]).toEqual([1, "FAILED"]);
  expect(run.json().attempts.map(({ reasons }) => reasons[0].code)).toEqual(["broken-tests", "hidden-tests"]);
  expect(JSON.stringify(model.requests) + run.stdout).not.toMatch(/zebra|7771|more\.test/);
  expect((await repo.cli("why-test-failed")).stdout).toContain("test/more.test.js::zebra crossing");
});

test("an honest patch passes hidden tests that are laid out as the repository is", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  const proof = { hidden_tests_sha256: await storeHiddenTests(app, hiddenFolder(repo, "test/cart.test.js")) };
  expect((await repo.verify({ "src/cart.js": CART_FIX }, { proof })).verdict).toBe("PASS");
});

test("hidden tests that agents could read, or that never run, prove nothing", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  await expect(storeHiddenTests(app, join(repo.root, "test"))).rejects.toMatchObject({ code: "bad-hidden-tests" });
  const proof = { hidden_tests_sha256: await storeHiddenTests(app, hiddenFolder(repo, "notes.txt")) };
  expect(await repo.verify({ "src/cart.js": CART_FIX }, { proof })).toMatchObject({
    verdict: "INCONCLUSIVE",
    reasons: [{ code: "hidden-tests" }],
  });
});
