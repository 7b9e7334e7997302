import { expect, test } from "vitest";
import { failsAsDescribed } from "../../src/proof/reproduction.js";
import { patchReply, ROUND } from "../support/model.js";
import { CART, CART_FIX, GREEN_CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { cartWithModel, TASK } from "./support.js";

const FILE = "test/cart.test.js";
const adding = (body) => [FILE, 'test("full price"', `test("rounds", () => ${body});\ntest("full price"`];
const grants = { run: true, write: ["src", "test"] };

test("--reproduce keeps only a test that fails by an assertion, and the implementer cannot change it", async () => {
  const patch = [
    patchReply(adding("assert.equal(totl(999, 50), 500)")),
    patchReply(adding("assert.equal(total(999, 50), 500)")),
    patchReply(ROUND, [FILE, "full price", "whole price"]),
  ];
  await using cart = await cartWithModel({ patch }, GREEN_CART);
  const run = await cart.start({ grants, reproduce: true });
  expect(cart.asked.patch[1]).toContain("fails neither by an assertion nor by an error that the task names");
  expect(cart.asked.patch[2]).toContain("total(999, 50), 500");
  expect(run.reproduction).toEqual([`${FILE}::rounds`]);
  expect(run.attempts).toMatchObject([{ verdict: "PASS", tests: { fixed: run.reproduction }, edited_tests: [] }]);
  expect((await cart.repo.cli("diff", "last")).stdout).not.toContain("whole price");
});

test("--reproduce waits for a person if the test passes, or comes with a fix", async () => {
  const patch = [patchReply(adding("assert.ok(total(999, 50))")), patchReply(ROUND, adding("assert.ok(false)"))];
  await using cart = await cartWithModel({ patch }, GREEN_CART);
  const run = await cart.start({ grants, reproduce: true });
  expect(cart.asked.patch[1]).toContain("No new test fails");
  expect(run).toMatchObject({ state: "PAUSED_HUMAN_DECISION", reproduction: null, attempts: [] });
  expect(run.stop_reason).toContain("it changes src/cart.js");
  await expect(cart.start({ grants: { write: ["src"] }, reproduce: true })).rejects.toThrow("--reproduce");
});

test.each([
  ["a.py", "def test_a():\n>       assert f() == 2\nE       assert 1 == 2", true],
  ["a.py", "def test_a():\n>       assert g() == 2\nE       NameError: name 'g' is not defined", false],
  ["a.py", "def test_a():\n>       assert f() == 2\nE       KeyError: 'a'", true],
  ["a.js", "Error: expect(received).toBe(expected)", true],
  ["a.js", "TypeError: expect(...).toBee is not a function", false],
  ["a_test.go", "a_test.go:9: got 1, want 2", true],
  ["a_test.go", "a_test.go:8: start\npanic: runtime error: index out of range", false],
  ["a.rs", "thread 'a' panicked at src/a.rs:3:5:\nassertion `left == right` failed", true],
  ["ATest.java", "java.lang.NullPointerException\n\tat ATest.assertTotal", false],
])("for a task about a KeyError, %s with %j reproduces it: %s", (file, message, wanted) => {
  expect(failsAsDescribed({ file, message }, "Loading raises KeyError")).toBe(wanted);
});

test("under --deep, a tournament shows an input on which two passing arms disagree", async () => {
  await using repo = tempRepo(CART);
  const arms = Object.entries({ round: CART_FIX, ceil: CART_FIX.replace("round", "ceil") }).flatMap(([name, text]) => [
    "--candidate",
    repo.save(`${name}.patch`, repo.patch({ "src/cart.js": text })),
  ]);
  const { stdout } = await repo.cli("do", TASK, ...arms, "--run", "--allow-write", "src", "--deep-seconds", "0.001");
  expect(stdout).toMatch(/ceil\.patch disagrees with the winner: `total\(.*\)` returned `.*`, now returns `.*`/);
});
