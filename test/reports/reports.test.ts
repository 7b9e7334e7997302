import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { markdownReport } from "../../src/reports/markdown.js";
import { sarifReport } from "../../src/reports/sarif.js";

const reportWith = (text, count = 1) => {
  const many = (item) => Array.from({ length: count }, () => item);
  const [notices, ranges] = [
    many({ code: "always-equal", message: text, hint: "Read it.", path: text, line: 4 }),
    many({ path: text, start_line: 2, end_line: 3 }),
  ];
  const place = { path: text, line: 7, function: text };
  const tests = {
    fixed: many(text),
    new_api: [],
    broken: many(text),
    pre_existing: many(text),
    flaky: [],
    passed_count: 3,
  };
  return {
    verdict: "NEEDS_REVIEW",
    reasons: notices,
    warnings: notices,
    tests,
    not_run: many({ what: text, why: text }),
    edited_tests: many({ path: text, name: text, line: 9, change: "weakened" }),
    unproven: ranges,
    unrun: ranges,
    differences: many({
      ...place,
      number: 1,
      kind: "new_error",
      setup: [],
      expression: text,
      before: { returns: text },
      after: { raises: "E", message: text },
    }),
    comparisons: many({ ...place, status: "not_called", calls: 0, why: text }),
    surviving_mutants: many({ ...place, original: text, replacement: `${text}!` }),
    base_commit: "a".repeat(40),
    patch_sha256: "b".repeat(64),
    changed_files: [text],
  };
};

test("text from a patch never becomes markup in a Markdown report", () => {
  const outsideCode = (text) => marked.parse(markdownReport(reportWith(text))).replace(/<code>[^<]*<\/code>/g, "");
  const markup = fc.string({
    unit: fc.constantFrom("`", "``", "\n", "\r", "\\", " ", "# ", "<img src=x>", "[a](b)", "@all", "|", "*"),
  });
  fc.assert(
    fc.property(markup, (text) => outsideCode(text) === outsideCode("plain")),
    { seed: 5, numRuns: 500 },
  );
});

test("a Markdown report leads with the verdict and fits a comment, however much there is to say", () => {
  for (const character of ["x", "`"]) {
    const report = markdownReport(reportWith(character.repeat(5000), 1000));
    expect(report).toMatch(/^## RepoPilot: NEEDS_REVIEW\n/);
    expect(report.length).toBeLessThan(65_536);
  }
});

test("SARIF puts each finding at its lines, with its path encoded and its text escaped", () => {
  const { results } = sarifReport(reportWith("a b/[x](y){0}#.py")).runs[0];
  expect(results.map(({ ruleId, locations }) => [ruleId, locations[0].physicalLocation.region])).toEqual([
    ["always-equal", { startLine: 4, endLine: 4 }],
    ["always-equal", { startLine: 4, endLine: 4 }],
    ["not-run", { startLine: 1, endLine: 1 }],
    ["edited-test", { startLine: 9, endLine: 9 }],
    ["changed-behaviour", { startLine: 7, endLine: 7 }],
    ["compared-function", { startLine: 7, endLine: 7 }],
    ["surviving-mutant", { startLine: 7, endLine: 7 }],
    ["unproven", { startLine: 2, endLine: 3 }],
    ["unrun", { startLine: 2, endLine: 3 }],
  ]);
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("a%20b/%5Bx%5D(y)%7B0%7D%23.py");
  expect(results[0].message.text).toBe("a b/\\[x\\](y){{0}}#.py\nRead it.");
});

const filesOf = (report) =>
  sarifReport({ ...reportWith("", 0), ...report }).runs[0].results.map(({ locations }) =>
    locations.map(({ physicalLocation }) => physicalLocation.artifactLocation.uri).join(),
  );

test("every SARIF result has a place inside the repository, also when the patch has no file", () => {
  const reasons = [undefined, "", "../outside", "/etc/hosts"].map((path) => ({
    code: "a",
    message: "",
    hint: "",
    path,
  }));
  expect(filesOf({ reasons, changed_files: [] })).toEqual(Array(4).fill("repopilot.yaml"));
  expect(filesOf({ reasons, changed_files: ["../outside", "a.js"] })).toEqual(Array(4).fill("a.js"));
});

test("SARIF puts a broken test in its own file, and a broken step with the patch", () => {
  const groups = [
    ["my app/b.test.js::suite::c.js::d", "test/a.test.js::x"],
    ["node integration/run.js"],
    ["cargo test cart::total"],
    ["test/bare.js"],
  ];
  const reasons = groups.map((ids) => ({ code: "broken-tests", message: `Broken (${ids.join(", ")}).`, hint: "" }));
  const tests = { broken: [...groups.flat().sort().reverse(), "tests/test_unnamed.py::test_y[a::b]"] };
  expect(filesOf({ reasons, tests, changed_files: ["src/cart.js"] })).toEqual([
    "my%20app/b.test.js",
    "src/cart.js",
    "src/cart.js",
    "test/bare.js",
    "test/a.test.js",
    "tests/test_unnamed.py",
  ]);
});

test("SARIF keeps the first results of each rule, and counts the rest", () => {
  const results = sarifReport(reportWith("a.js", 2000)).runs[0].results.filter(({ ruleId }) => ruleId === "not-run");
  expect([results.length, results.at(-1).message.text]).toEqual([501, expect.stringMatching(/^1500 more/)]);
});
