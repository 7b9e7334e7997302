import { groupBy } from "../core/collections.js";
import { describeComparisons, describeDifference, describeMutant } from "../core/deep-findings.js";
import type { Notice } from "../core/errors.js";
import { VERSION } from "../core/package.js";
import { leavesRoot } from "../core/paths.js";
import { isLoss, type LineRange, type Reportable } from "../core/proof.js";
import { clip, listed } from "../core/text.js";

type Level = "error" | "warning" | "note";

interface Finding extends Partial<LineRange> {
  rule: string;
  level: Level;
  message: string;
}

/** Code scanning refuses a run with more than 25,000 results, and shows 5,000. */
const MAX_PER_RULE = 500;
const MAX_MESSAGE = 4000;
/** Code scanning refuses the whole file for one result with no place, and takes a place that does not exist. */
const PLACE_OF_PROJECT = "repopilot.yaml";

const isInside = (path: string | undefined): path is string => Boolean(path) && !leavesRoot(path ?? "");

/** An ID is `FILE::names`, or a file that ran as one test. That of a step with only an exit code is a command. */
function fileOfTest(id: string): string | undefined {
  return /^([^\n]+?\.\w+)::|^(\S+\.\w+)$/.exec(id)?.slice(1).find(isInside);
}

/** A reason names a few of its tests, and goes in the file of the first. Every other file gets a result of its own. */
function ofReasons({ verdict, reasons, tests }: Reportable): Finding[] {
  const broken = tests?.broken ?? [];
  const firstNamed = (message: string) =>
    broken
      .map((id) => ({ id, at: message.indexOf(id) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at || b.id.length - a.id.length)[0]?.id;
  const found = reasons.map((reason) => {
    const named = reason.code === "broken-tests" ? fileOfTest(firstNamed(reason.message) ?? "") : undefined;
    return ofNotice({ ...reason, path: reason.path ?? named }, verdict === "NEEDS_REVIEW" ? "warning" : "error");
  });
  const told = new Set(found.filter(({ rule }) => rule === "broken-tests").map(({ path }) => path));
  const others = [...groupBy(broken, (id) => fileOfTest(id) ?? "")].filter(([path]) => path && !told.has(path));
  return [
    ...found,
    ...others.map(
      ([path, ids]): Finding => ({ rule: "broken-tests", level: "error", message: `Broken: ${listed(ids)}.`, path }),
    ),
  ];
}

function ofNotice({ code, message, hint, path, line }: Notice, level: Level): Finding {
  return { rule: code, level, message: `${message}\n${hint}`, path, start_line: line };
}

function atLine({ path, line }: { path: string; line: number }, rule: string, level: Level, message: string): Finding {
  return { rule, level, message: `${message}.`, path, start_line: line };
}

function findingsOf(report: Reportable): Finding[] {
  const ofRanges = (ranges: readonly LineRange[] = [], rule: string, level: Level, message: string) =>
    ranges.map((range) => ({ rule, level, message, ...range }));
  return [
    ...ofReasons(report),
    ...report.warnings.map((warning) => ofNotice(warning, "warning")),
    ...report.not_run.map(
      ({ what, why }): Finding => ({
        rule: "not-run",
        level: "warning",
        message: `Not run: ${what}\n${why}`,
        path: report.changed_files.includes(what) ? what : undefined,
      }),
    ),
    ...report.edited_tests.map(
      (test): Finding => ({
        rule: "edited-test",
        level: isLoss(test) ? "warning" : "note",
        message: `The existing test ${test.name} is ${test.change}.`,
        path: test.path,
        start_line: test.line,
      }),
    ),
    ...(report.differences ?? []).map((each) =>
      atLine(each, "changed-behaviour", each.kind === "new_error" ? "warning" : "note", describeDifference(each)),
    ),
    ...(report.comparisons ?? []).flatMap((each) =>
      describeComparisons([each]).map((message) => atLine(each, "compared-function", "note", message)),
    ),
    ...(report.surviving_mutants ?? []).map((each) => atLine(each, "surviving-mutant", "note", describeMutant(each))),
    ...ofRanges(report.unproven, "unproven", "warning", "No test notices if this change is reverted."),
    ...ofRanges(report.unrun, "unrun", "note", "No test runs these changed lines."),
    ...ofRanges(
      report.not_reached,
      "not-reached",
      "note",
      "There was no time to see whether a test notices this change.",
    ),
  ];
}

function bounded(rule: string, findings: readonly Finding[]): readonly Finding[] {
  const more = findings.length - MAX_PER_RULE;
  if (more <= 0) return findings;
  const message = `${more} more of this kind are left out. \`--format json\` lists them all.`;
  return [...findings.slice(0, MAX_PER_RULE), { rule, level: "note", message }];
}

function resultOf({ rule, level, message, path, start_line, end_line }: Finding, placeOfPatch: string) {
  // Brackets would make a link, and braces a placeholder.
  const text = clip(message, MAX_MESSAGE)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&");
  const uri = (isInside(path) ? path : placeOfPatch).split("/").map(encodeURIComponent).join("/");
  const startLine = Math.max(1, start_line ?? 1);
  const physicalLocation = {
    artifactLocation: { uri, uriBaseId: "%SRCROOT%" },
    region: { startLine, endLine: Math.max(startLine, end_line ?? 1) },
  };
  return { ruleId: rule, level, message: { text }, locations: [{ physicalLocation }] };
}

/** SARIF 2.1.0, for line annotations. */
export function sarifReport(report: Reportable) {
  const { verdict, base_commit, patch_sha256, changed_files } = report;
  const byRule = groupBy(findingsOf(report), ({ rule }) => rule);
  const placeOfPatch = changed_files.find(isInside) ?? PLACE_OF_PROJECT;
  const results = [...byRule]
    .flatMap(([rule, findings]) => bounded(rule, findings))
    .map((finding) => resultOf(finding, placeOfPatch));
  const rules = [...byRule.keys()].map((id) => ({ id }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "RepoPilot", version: VERSION, rules } },
        results,
        properties: { verdict, base_commit, patch_sha256 },
      },
    ],
  };
}
