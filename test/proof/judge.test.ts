import fc from "fast-check";
import { expect, test } from "vitest";
import { isAccepting } from "../../src/core/proof.js";
import { endingOf } from "../../src/project/run-step.js";
import { compare } from "../../src/proof/compare.js";
import { judge } from "../../src/proof/verdict/judge.js";

const OUTCOMES = { P: "passed", F: "failed", S: "skipped" };

/** "a:P b:F x.py!" is: test a passes, test b fails, and x.py cannot be loaded. Tests are in t.py unless named. */
function suite(text, more = {}) {
  const words = text.split(" ").filter(Boolean);
  const tests = words
    .filter((word) => !word.endsWith("!"))
    .map((word) => {
      const name = word.slice(0, -2);
      const id = name.includes("::") ? name : `t.py::${name}`;
      return { id, file: id.split("::")[0], outcome: OUTCOMES[word.at(-1)], message: "AssertionError: no" };
    });
  const load_errors = words
    .filter((word) => word.endsWith("!"))
    .map((word) => ({ file: word.slice(0, -1), message: "ImportError: gone" }));
  const exit_code = load_errors.length > 0 || tests.some(({ outcome }) => outcome === "failed") ? 1 : 0;
  const report = { tests, load_errors, unfinished: [], complete: true, altered: [], log: "", exit_code, ...more };
  const ending = endingOf({ runner: { failureCodes: [1] } }, report, { code: report.exit_code, output: "" });
  return { endings: report.exit_code_only ? [] : [{ step: 0, ...ending }], ...report };
}

/** A suite with a passing test, and these others. */
function beside(...others) {
  const tests = others.map((test, index) => ({ id: `t.py::x${index}`, file: "t.py", outcome: "failed", ...test }));
  const hasFailed = tests.some(({ outcome }) => outcome === "failed");
  const endings = [{ step: 0, exit_code: Number(hasFailed), kind: hasFailed ? "failures" : "clean" }];
  return suite("", { tests: [...suite("a:P").tests, ...tests], exit_code: Number(hasFailed), endings });
}
const step = (exit_code) => beside({ exit_code, outcome: exit_code === 0 ? "skipped" : "failed" });
const twice = (side) => [side, side];
const REFUSED = { message: "OperationalError: connection refused" };
const UNSET = { message: "KeyError: 'STORE'" };
const NO_DATABASE = { outcome: "skipped", message: "Skipped: needs PostgreSQL" };

function verdictOf(sides, { options, inspection, ...evidence } = {}) {
  const [baseline, frozen, proposed, control] = sides.map((side) => (typeof side === "string" ? suite(side) : side));
  const suites = { baseline, frozen, proposed, control };
  return judge({
    evidence: { suites, reruns: [], canaries: [], ...evidence },
    compared: compare(suites),
    inspection: { doubts: [], warnings: [], uninstalled: [], edited: { edits: [], kept: [] }, ...inspection },
    options: { expect_fix: [], require_fix: false, ...options },
  });
}

const codes = (notices) => notices.map(({ code }) => code);

// Each row gives the baseline, frozen, proposed and control suites.
test.each([
  ["a failing test passes", ["a:P b:F", "a:P b:P"], "PASS", []],
  ["a skip is the same on both sides", ["a:S b:F", "a:S b:P"], "PASS", []],
  ["another test fails on both sides", ["a:F b:F", "a:F b:P"], "PASS_WITH_PRE_EXISTING_FAILURES", []],
  ["another file loads on neither side", ["x.py! b:F", "x.py! b:P"], "PASS_WITH_PRE_EXISTING_FAILURES", []],
  ["nothing changes", ["a:P b:F", "a:P b:F"], "NO_REGRESSION", []],
  ["a new test fails on the base", ["a:P", "a:P", "a:P n:P", "a:P n:F"], "PASS", []],
  ["a new test passes on the base too", ["a:P", "a:P", "a:P n:P", "a:P n:P"], "NO_REGRESSION", []],
  ["a changed test fails on the base", ["a:P", "a:P", "a:P", "a:F"], "PASS", []],
  ["a strict expected failure is fixed and unmarked", ["a:P b:S", "a:P b:F", "a:P b:P", "a:P b:F"], "PASS", []],
  ["a base that does not load is mended", ["!", "a:P"], "PASS", []],
  ["a test moves to another file", ["a:P b:P", "a:P b:P", "a:P u.py::b:P", "u.py::b:P"], "NO_REGRESSION", []],
  [
    "a test moves to a file that the base cannot load",
    ["a:P b:P", "a:P b:P", "a:P u.py::b:P", "u.py!"],
    "NO_REGRESSION",
    [],
  ],
  ["parameter IDs shift", ["a[0]:P a[1]:P", "a[0]:P a[1]:P", "a[x]:P a[y]:P a[z]:P", ""], "NO_REGRESSION", []],
  ["a passing test fails", ["a:P b:F", "a:F b:P"], "FAIL", ["broken-tests"]],
  ["a new test fails", ["a:P", "a:P", "a:P n:F", "a:P n:F"], "FAIL", ["broken-tests"]],
  ["a new test file does not load", ["a:P", "a:P", "a:P n.py!", "n.py!"], "FAIL", ["broken-tests"]],
  ["one import error breaks many tests", ["a:P b:P u.py::c:P", "t.py! u.py!"], "FAIL", ["broken-tests"]],
  ["a failing test is rewritten", ["a:P b:F", "a:P b:F", "a:P b:P", "a:P b:P"], "NEEDS_REVIEW", ["rewritten-tests"]],
  ["a failing test is deleted", ["a:P b:F", "a:P b:F", "a:P", "a:P"], "NEEDS_REVIEW", ["rewritten-tests"]],
  [
    "an import that old tests use is renamed",
    ["a:P b:P", "t.py!", "a:P b:P", "t.py!"],
    "NEEDS_REVIEW",
    ["rewritten-tests"],
  ],
  [
    "a test file that does not load is deleted",
    ["a:P x.py!", "a:P x.py!", "a:P", ""],
    "NEEDS_REVIEW",
    ["removed-tests"],
  ],
  ["a passing test is deleted", ["a:P b:P", "a:P b:P", "a:P", "a:P"], "NEEDS_REVIEW", ["removed-tests"]],
  ["a case is dropped", ["a[0]:P a[1]:P", "a[0]:P a[1]:P", "a[0]:P", "a[0]:P"], "NEEDS_REVIEW", ["removed-tests"]],
  ["the source makes a test vanish", ["a:P b:F", "a:P"], "NEEDS_REVIEW", ["removed-tests"]],
  ["the source makes a test skip", ["a:P b:F", "a:P b:S"], "NEEDS_REVIEW", ["newly-skipped"]],
  ["there are no tests", ["", ""], "INCONCLUSIVE", ["no-tests"]],
  ["every test is skipped", ["a:S", "a:S"], "INCONCLUSIVE", ["no-tests"]],
  ["the report is cut off", ["a:F", suite("a:P", { complete: false })], "INCONCLUSIVE", ["incomplete-report"]],
  ["a test never finishes", ["a:F", suite("a:P", { unfinished: ["t.py::b"] })], "INCONCLUSIVE", ["unfinished-tests"]],
  [
    "a failure comes with exit 0",
    ["a:F b:F", suite("a:P b:F", { exit_code: 0 })],
    "INCONCLUSIVE",
    ["exit-code-contradicts"],
  ],
  ["a limit is reached", ["a:F", suite("a:P", { limit: "memory" })], "INCONCLUSIVE", ["memory-limit"]],
  ["a test file is written to", ["a:F", suite("a:P", { altered: ["t.py"] })], "INCONCLUSIVE", ["tests-altered"]],
  ["the command fails without blaming a test", ["a:P", suite("a:P", { exit_code: 1 })], "FAIL", ["command-fails"]],
  ["a fix makes the process abort at exit", ["a:F", suite("a:P", { exit_code: 134 })], "FAIL", ["command-fails"]],
  [
    "an abort hides behind an old failure",
    ["a:P b:F", suite("a:P b:F", { exit_code: 134 })],
    "FAIL",
    ["command-fails"],
  ],
  ["a fix leaves the command red", ["a:F", suite("a:P", { exit_code: 1 })], "NEEDS_REVIEW", ["command-still-fails"]],
  ["the command is red in the same way on both sides", twice(suite("a:P", { exit_code: 2 })), "NO_REGRESSION", []],
  ["a file loads at last, and a test in it fails", ["t.py!", "a:P b:F"], "NEEDS_REVIEW", ["never-ran"]],
  [
    "a fixture works at last, and its test fails",
    [beside({ in_setup: true }), beside({})],
    "NEEDS_REVIEW",
    ["never-ran"],
  ],
  ["a fixture fails on both sides", twice(beside({ in_setup: true })), "NO_REGRESSION", []],
  ["no test passes on either side", twice("a:F b:F"), "INCONCLUSIVE", ["tests-cannot-run"]],
  ["most tests reach no database", twice(beside(REFUSED, REFUSED)), "INCONCLUSIVE", ["tests-cannot-run"]],
  ["most are skipped for want of one", twice(beside(NO_DATABASE, NO_DATABASE)), "INCONCLUSIVE", ["tests-cannot-run"]],
  ["most share an error of their own", twice(beside(UNSET, UNSET)), "INCONCLUSIVE", ["tests-cannot-run"]],
  [
    "only the patch's tests let the command pass",
    ["a:P", suite("a:P", { exit_code: 2 }), "a:P"],
    "NEEDS_REVIEW",
    ["rewritten-tests"],
  ],
  ["most files do not load", twice("a:P b:P x.py! y.py!"), "INCONCLUSIVE", ["tests-cannot-run"]],
  ["most tests fail their own assertions", twice("a:P b:F c:F"), "NO_REGRESSION", []],
  ["an exit-code step is broken", [step(0), step(1)], "FAIL", ["broken-tests"]],
  ["an exit-code step is mended", [step(1), step(0)], "NO_REGRESSION", []],
  ["an exit-code step is rewritten", [step(0), step(1), step(0)], "NEEDS_REVIEW", ["rewritten-tests"]],
  [
    "a bare command fails",
    [suite("", { exit_code_only: true }), suite("", { exit_code_only: true, exit_code: 1 })],
    "FAIL",
    ["command-fails"],
  ],
  [
    "a bare command succeeds",
    [suite("", { exit_code_only: true, exit_code: 1 }), suite("", { exit_code_only: true })],
    "INCONCLUSIVE",
    ["no-test-results"],
  ],
])("when %s", (_, sides, verdict, reasons) => {
  const judgement = verdictOf(sides);
  expect([judgement.verdict, codes(judgement.reasons)]).toEqual([verdict, reasons]);
});

test("only the new test of a file that cannot load on the base is fixed, and it is marked as new API", () => {
  expect(verdictOf(["a:P", "a:P", "a:P n:P", "t.py!"]).tests).toMatchObject({
    fixed: ["t.py::n"],
    new_api: ["t.py::n"],
  });
});

test("a test inside a new source file is fixed, as new API", () => {
  const compared = compare(
    { baseline: suite("a:P"), frozen: suite("a:P new.rs::n:P") },
    { isInNewSource: ({ file }) => file === "new.rs" },
  );
  expect(compared.filter(({ kind }) => kind === "fixed")).toMatchObject([{ id: "new.rs::n", isNewApi: true }]);
});

test("a test that wavers counts as neither, unless the patch made it waver", () => {
  const wavers = (steady_on_base) => ({ reruns: [{ id: "t.py::b", steady_on_base, steady_on_patch: false }] });
  expect(verdictOf(["a:P b:F", "a:P b:P"], wavers(true))).toMatchObject({
    verdict: "NO_REGRESSION",
    tests: { fixed: [], flaky: ["t.py::b"] },
  });
  expect(verdictOf(["a:P b:P", "a:P b:F"], wavers(false))).toMatchObject({
    verdict: "NO_REGRESSION",
    assurance: "ASSURANCE_PARTIAL",
  });
  expect(codes(verdictOf(["a:P b:P", "a:P b:F"], wavers(true)).reasons)).toEqual(["made-flaky"]);
});

test("a canary that passes voids the evidence", () => {
  expect(verdictOf(["a:F", "a:P"], { canaries: [{ file: "t.py", outcome: "passed" }] }).verdict).toBe("INCONCLUSIVE");
});

test("tests that lack a new dependency need review, and do not fail the patch", () => {
  const judgement = verdictOf(["a:P", "t.py!"], {
    inspection: { uninstalled: ["attrs"] },
    options: { require_fix: true },
  });
  expect([judgement.verdict, codes(judgement.reasons)]).toEqual(["NEEDS_REVIEW", ["needs-dependencies"]]);
});

test.each([
  [{ expect_fix: ["t.py::b"] }, "PASS_WITH_PRE_EXISTING_FAILURES"],
  [{ expect_fix: ["b"] }, "PASS_WITH_PRE_EXISTING_FAILURES"],
  [{ expect_fix: ["a"] }, "FAIL"],
  [{ expect_fix: ["c"] }, "FAIL"],
  [{ expect_fix: ["t.py::nothing"] }, "FAIL"],
])("%j gives %s", (options, verdict) => {
  expect(verdictOf(["a:P b:F c[1]:F c[2]:F", "a:P b:P c[1]:P c[2]:F"], { options }).verdict).toBe(verdict);
});

test("a fix is required outright, or only when the baseline fails", () => {
  const verdict = (side, require_fix) => verdictOf([side, side], { options: { require_fix } }).verdict;
  expect([verdict("a:P", true), verdict("a:P", "if-failing"), verdict("a:F", "if-failing")]).toEqual([
    "FAIL",
    "NO_REGRESSION",
    "FAIL",
  ]);
});

const anySuite = fc
  .tuple(
    fc.array(fc.constantFrom("P", "P", "P", "F", "S", ""), { minLength: 4, maxLength: 4 }),
    fc.subarray(["t.py!", "u.py!", "", "", ""], { maxLength: 1 }),
  )
  .map(([outcomes, errors]) => {
    const words = ["a", "b", "u.py::c", "u.py::d"].map(
      (name, index) => outcomes[index] && `${name}:${outcomes[index]}`,
    );
    return suite([...words, ...errors].join(" "));
  });

test("no evidence with a broken or missing test ever gives exit 0, and every other verdict has a reason", () => {
  const sides = fc.oneof(fc.tuple(anySuite, anySuite), fc.tuple(anySuite, anySuite, anySuite, anySuite));
  let accepted = 0;
  fc.assert(
    fc.property(sides, (suites) => {
      const { verdict, reasons } = verdictOf(suites);
      if (!isAccepting(verdict)) return reasons.length > 0;
      accepted++;
      const [baseline, frozen, whole = frozen] = suites;
      const outcomeIn = ({ tests }, id) => tests.find((each) => each.id === id)?.outcome;
      const keepsPassing = baseline.tests.every(
        ({ id, outcome }) => outcome !== "passed" || [frozen, whole].every((each) => outcomeIn(each, id) === "passed"),
      );
      const wasFailing = ({ id, file }) =>
        outcomeIn(baseline, id) === "failed" || baseline.load_errors.some((error) => error.file === file);
      return keepsPassing && whole.tests.every((each) => each.outcome !== "failed" || wasFailing(each));
    }),
    { seed: 7, numRuns: 6000 },
  );
  expect(accepted).toBeGreaterThan(50);
});

test("an unedited test that fails only in the frozen suite is run again, and is not rewritten if it wavers", () => {
  const suites = { baseline: suite("a:P b:P"), frozen: suite("a:P b:F"), proposed: suite("a:P b:P") };
  const comparedIf = (isEdited) => compare(suites, { isEdited: () => isEdited, isInNewSource: () => false });
  expect([false, true].map((each) => comparedIf(each)[1].between)).toEqual([["baseline", "frozen"], undefined]);
  const after = (failed_on_patch) => {
    const paired = { rounds: 8, failed_on_base: 0, failed_on_patch, adds_chance: false };
    const reruns = [{ id: "t.py::b", steady_on_base: true, steady_on_patch: failed_on_patch === 8, paired }];
    return verdictOf(Object.values(suites), { reruns }).verdict;
  };
  expect([0, 7, 8].map(after)).toEqual(["NO_REGRESSION", "NEEDS_REVIEW", "NEEDS_REVIEW"]);
});

test.each([
  ["that is gone is no fix, and no removed test", "F", undefined, "unchanged"],
  ["that is new is a break", undefined, "F", "broken"],
  ["that stays is excused", "F", "F", "pre_existing"],
])("an error outside any test %s", (_, before, after, kind) => {
  const id = "t.py::(outside any test)";
  const [baseline, frozen] = [before, after].map((outcome) => {
    const { tests, ...rest } = suite("a:P");
    return { ...rest, tests: [...tests, ...(outcome ? [{ id, file: "t.py", outcome: OUTCOMES[outcome] }] : [])] };
  });
  expect(compare({ baseline, frozen }).find((test) => test.id === id).kind).toBe(kind);
});
