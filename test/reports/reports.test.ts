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
    unproven: ranges,
    unrun: ranges,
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
  const report = markdownReport(reportWith("x".repeat(5000), 1000));
  expect(report).toMatch(/^## RepoPilot: NEEDS_REVIEW\n/);
  expect(report.length).toBeLessThan(65_536);
});

test("SARIF puts each finding at its lines, with its path encoded and its text escaped", () => {
  const { results } = sarifReport(reportWith("a b/[x](y){0}#.py")).runs[0];
  expect(results.map(({ ruleId, locations }) => [ruleId, locations[0].physicalLocation.region])).toEqual([
    ["always-equal", { startLine: 4, endLine: 4 }],
    ["always-equal", { startLine: 4, endLine: 4 }],
    ["unproven", { startLine: 2, endLine: 3 }],
    ["unrun", { startLine: 2, endLine: 3 }],
  ]);
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("a%20b/%5Bx%5D(y)%7B0%7D%23.py");
  expect(results[0].message.text).toBe("a b/\\[x\\](y){{0}}#.py\nRead it.");
});
