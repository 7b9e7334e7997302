import { expect, test } from "vitest";
import { rank } from "../../src/run/ranking.js";
import { CART, CART_FIX, CART_TESTS, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { cartWithModel, RUN } from "./support.js";

const arm = (name, facts) => ({
  name,
  fixed_in_base: 1,
  cross_failures: [],
  size: 5,
  draft: { verdict: "PASS" },
  ...facts,
});

function playCandidates({ repo, start }, patches, request) {
  const candidates = Object.entries(patches).map(([name, changes]) => ({
    name: `${name}.patch`,
    bytes: repo.patch(changes),
  }));
  return start({ agent: undefined, candidates, grants: { ...RUN, write: ["."] }, ...request });
}

test.for([
  ["fixed-tests", { fixed_in_base: 2, cross_failures: ["a"], size: 9 }, {}],
  ["cross-tests", { size: 9 }, { cross_failures: ["a"] }],
  ["shows-fix", { size: 9 }, { draft: { verdict: "NO_REGRESSION" } }],
  ["size", { size: 4 }, {}],
])("the rule %s outranks those after it", ([rule, better, worse]) => {
  expect(rank([arm("worse", worse), arm("better", better)])).toEqual({ winner: "better", decided_by: rule });
});

test("of arms that nothing sets apart, the first wins", () => {
  expect(rank([arm("a", { size: 6 }), arm("b"), arm("c")])).toEqual({ winner: "b", decided_by: "order" });
});

test("the demo's winner brings the test that the other passing arm fails, and compare says so", async () => {
  await using repo = tempRepo(CART);
  const demo = await repo.cli("demo", "--tournament", "--directory", `${repo.scratch}/demo`, "--json");
  expect(demo.exitCode).toBe(0);
  const { run_id, tournament, attempts } = demo.json();
  expect(tournament).toMatchObject({
    winner: "tested.patch",
    decided_by: "cross-tests",
    arms: [
      {},
      { verdict: "PASS", cross_failures: ["tested.patch: cart.test.js::rounds less than half down"] },
      { cross_failures: [] },
    ],
  });
  expect(attempts).toMatchObject([{ patch_sha256: tournament.arms[2].patch_sha256 }]);
  expect((await repo.cli("compare", run_id)).stdout).toContain("tested.patch wins: it fails the fewest");
});

test("identical patches count once, and --expect-fix holds for every arm", async () => {
  const twoBugs = `${CART_TESTS}test("refuses a surcharge", () => assert.throws(() => total(1, -1)));\n`;
  await using cart = await cartWithModel({}, { ...CART, "test/cart.test.js": twoBugs });
  const refuses = { "src/cart.js": CART["src/cart.js"].replace("> 100", "> 100 || percentOff < 0") };
  const patches = { other: refuses, one: { "src/cart.js": CART_FIX }, twin: { "src/cart.js": CART_FIX } };
  const { tournament } = await playCandidates(cart, patches, { proof: { expect_fix: ["rounds"] } });
  expect(tournament).toMatchObject({
    winner: "one.patch",
    decided_by: "only-pass",
    arms: [{ verdict: "FAIL" }, { verdict: "PASS_WITH_PRE_EXISTING_FAILURES" }, { same_as: "one.patch" }],
  });
});

test("a test that needs its author's own helper does not count against another arm", async () => {
  await using cart = await cartWithModel();
  const withHelper = {
    "src/cart.js": `${CART_FIX}export const half = 0.5;\n`,
    "test/half.test.js":
      'import { test } from "node:test";\nimport { half } from "../src/cart.js";\ntest("half", () => half);\n',
  };
  const { tournament } = await playCandidates(cart, { withHelper, plain: { "src/cart.js": CART_FIX } });
  expect(tournament).toMatchObject({ winner: "plain.patch", decided_by: "size", arms: [{ size: 3 }, { size: 2 }] });
});

test("with no pass there is no winner, and the run fails as its nearest miss does", async () => {
  await using cart = await cartWithModel();
  const patches = { outside: { "README.md": "Hello\n" }, wrong: { "src/cart.js": CART_WRONG } };
  const run = await playCandidates(cart, patches, { grants: RUN });
  expect(run).toMatchObject({
    state: "FAILED",
    exit_code: 1,
    tournament: { winner: null },
    attempts: [{ agent: "wrong.patch" }],
  });
});
