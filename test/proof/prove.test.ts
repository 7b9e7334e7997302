import { expect, test } from "vitest";
import { approveRun } from "../../src/app/runs/decisions.js";
import { applyRun, driveRun } from "../../src/app/runs/drive.js";
import { getEvidence } from "../../src/app/runs/runs.js";
import {
  CART,
  CART_BUG,
  CART_FIX,
  CART_GREEN_TESTS,
  CART_TESTS,
  CART_WRONG,
  GREEN_CART,
  GREEN_TILL,
  TILL,
  TILL_BUG,
  TILL_FIX,
  TILL_TESTS,
} from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { VITEST_PACKAGE } from "../support/temp-project.js";

const FIX = { "src/cart.js": CART_FIX };
const codes = (notices) => notices.map(({ code }) => code);

test("a patch that brings its own test is proven by it", async () => {
  await using repo = tempRepo(GREEN_TILL);
  const attempt = await repo.verify({ "till/prices.py": TILL_FIX, "tests/test_prices.py": TILL_TESTS });
  expect(attempt).toMatchObject({
    verdict: "PASS",
    assurance: "ASSURANCE_FULL",
    tests: { fixed: ["tests/test_prices.py::test_rounds"], passed_count: 3 },
  });
});

test("a version bump is no configuration, and a requirement that is no longer stated lowers the assurance", async () => {
  await using repo = tempRepo(GREEN_TILL);
  const attempt = await repo.verify({
    "pyproject.toml": TILL["pyproject.toml"].replace("1.0.0", "1.0.1"),
    "till/prices.py": TILL_BUG.replace(/ Must raise.*\./, ""),
  });
  expect([attempt.verdict, attempt.assurance, codes(attempt.warnings)]).toEqual([
    "NO_REGRESSION",
    "ASSURANCE_PARTIAL",
    ["requirement-removed"],
  ]);
});

test("a new dependency needs review, and is installed only when that is allowed", async () => {
  await using repo = tempRepo(CART);
  const manifest = JSON.stringify({ ...JSON.parse(CART["package.json"]), dependencies: { "is-number": "7.0.0" } });
  const changes = { "package.json": manifest, "src/cart.js": `import "is-number";\n${CART_FIX}` };
  const without = await repo.verify(changes);
  expect([without.verdict, codes(without.reasons)]).toEqual([
    "NEEDS_REVIEW",
    ["configuration-changed", "needs-dependencies"],
  ]);
  const allowed = await repo.verify(changes, { proof: { allow_new_dependencies: true } });
  expect([codes(allowed.reasons), allowed.tests.fixed]).toEqual([
    ["configuration-changed"],
    ["test/cart.test.js::rounds"],
  ]);
});

test("a dependency that only a benchmark imports is no configuration, until a test loads that benchmark", async () => {
  await using repo = tempRepo({ ...GREEN_CART, "benchmark/run.js": 'import "chalk";\n' });
  const changes = {
    "package.json": JSON.stringify({ ...JSON.parse(CART["package.json"]), devDependencies: { chalk: "5" } }),
  };
  expect((await repo.verify(changes)).verdict).toBe("NO_REGRESSION");
  const loaded = await repo.verify({ ...changes, "test/run.test.js": 'import "../benchmark/run.js";\n' });
  expect(codes(loaded.reasons)).toEqual(["configuration-changed", "needs-dependencies"]);
});

test("a patch's own tests run by its own command, in the proof and after it is applied", async () => {
  await using repo = tempRepo(CART);
  const attempt = await repo.verify({
    ...FIX,
    "package.json": CART["package.json"].replace("node --test", "CURRENCY=EUR node --test"),
    "test/cart.test.js": `${CART_TESTS}test("currency", () => assert.equal(process.env.CURRENCY, "EUR"));\n`,
  });
  expect([codes(attempt.reasons), attempt.tests.passed_count]).toEqual([["configuration-changed"], 4]);

  await using app = await repo.app();
  await driveRun(app, (await approveRun(app, attempt.run_id)).run_id);
  expect((await applyRun(app, attempt.run_id)).state).toBe("APPLIED");
});

test("a move to another runner needs review, whether or not that runner may be installed", async () => {
  await using repo = tempRepo(GREEN_CART);
  const changes = { ...VITEST_PACKAGE, "test/cart.test.js": CART_GREEN_TESTS.replace("node:test", "vitest") };
  expect(codes((await repo.verify(changes)).reasons)).toEqual(["configuration-changed", "needs-dependencies"]);
  const installed = await repo.verify(changes, { proof: { allow_new_dependencies: true } });
  expect([codes(installed.reasons), installed.tests.passed_count]).toEqual([["configuration-changed"], 2]);
});

test("the baseline of one base runs once", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  const baselineAfter = async (changes) =>
    (await getEvidence(app, (await repo.verify(changes)).run_id)).suites.baseline;
  expect(await baselineAfter(FIX)).toEqual(await baselineAfter({ "src/cart.js": CART_WRONG }));
});

test("a test that passes only beside its neighbours is still fixed", async () => {
  const tests = `${TILL_TESTS}\n\nseen = []\n\n\ndef test_first():\n    seen.append(total(999, 50))\n\n\ndef test_second():\n    assert seen == [500]\n`;
  await using repo = tempRepo({ ...TILL, "tests/test_prices.py": tests });
  expect((await repo.verify({ "till/prices.py": TILL_FIX })).tests).toMatchObject({
    fixed: ["tests/test_prices.py::test_rounds", "tests/test_prices.py::test_second"],
    flaky: [],
  });
});

test("of many tests that toss a coin, none fails the patch and none passes it", async () => {
  const tosses = `${CART_GREEN_TESTS}for (let n = 0; n < 12; n++) test(\`toss \${n}\`, () => assert.ok(Math.random() < 0.5));\n`;
  await using repo = tempRepo({ ...CART, "test/cart.test.js": tosses });
  const { verdict, tests } = await repo.verify({ "src/cart.js": `${CART_BUG}// A remark.\n` });
  expect(tests.fixed.concat(tests.broken)).toEqual([]);
  expect(["NO_REGRESSION", "NEEDS_REVIEW"]).toContain(verdict);
});

test("of many broken tests, only a sample runs again, and all are named", async () => {
  const many = `${CART_GREEN_TESTS}for (let n = 1; n <= 60; n++) test(\`free \${n}\`, () => assert.equal(total(n, 100), 0));\n`;
  await using repo = tempRepo({ ...CART, "test/cart.test.js": many });
  const { verdict, tests, run_id } = await repo.verify({ "src/cart.js": "export const total = () => -1;\n" });
  expect([verdict, tests.broken.filter((id) => id.includes("free ")).length]).toEqual(["FAIL", 60]);
  await using app = await repo.app();
  expect((await getEvidence(app, run_id)).reruns.length).toBeLessThanOrEqual(20);
});

test("a check that the patch breaks fails it, and one that was failing is only named", async () => {
  await using repo = tempRepo({ ...CART, "repopilot.yaml": "checks: ['! grep -rn debugger src']\n" });
  const attempt = await repo.verify(
    { "src/cart.js": `${CART_FIX}debugger;\n` },
    { proof: { checks: ["false", "node --check src/cart.js"] } },
  );
  expect([attempt.verdict, codes(attempt.reasons), codes(attempt.warnings)]).toEqual([
    "FAIL",
    ["check-broken"],
    ["check-fails-on-base"],
  ]);
  expect(attempt.reasons[0].message).toContain("src/cart.js:5:debugger;");
});

test("--deep names the hunk that no test notices, and neither the fix, nor a comment, nor what is needed to load", async () => {
  const padding = "\nexport const A = 1;\n";
  const base = `// Prices.${padding}${CART_BUG}${padding.replace("A", "B")}export function label(cents) {\n  return cents + " c";\n}\n`;
  await using repo = tempRepo({ ...GREEN_CART, "src/cart.js": base });
  const patched = base
    .replace("Prices.", "All prices.")
    .replace("Math.floor", "nearest")
    .replace("A = 1;", "A = 1;\nconst nearest = Math.round;")
    .replace('" c"', '" cents"');
  const attempt = await repo.verify(
    { "src/cart.js": patched, "test/cart.test.js": CART_TESTS, "README.md": "New\n" },
    { proof: { deep: true } },
  );
  const line = patched.split("\n").findIndex((each) => each.includes('" cents"')) + 1;
  const range = [{ path: "src/cart.js", start_line: line, end_line: line }];
  expect(attempt).toMatchObject({ verdict: "PASS", unproven: range, unrun: range, not_reached: [] });
});

test("--deep says what its budget did not reach, and leaves the verdict alone", async () => {
  await using repo = tempRepo(CART);
  const attempt = await repo.verify(FIX, { proof: { deep: true, deep_seconds: 0.001 } });
  expect(attempt).toMatchObject({
    verdict: "PASS",
    unproven: [],
    not_reached: [{ path: "src/cart.js", start_line: 3, end_line: 3 }],
  });
});
