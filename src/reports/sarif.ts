import type { Notice } from "../core/errors.js";
import { VERSION } from "../core/package.js";
import type { LineRange, Reportable } from "../core/proof.js";

type Level = "error" | "warning" | "note";

function result(ruleId: string, level: Level, message: string, range: LineRange | undefined) {
  // Brackets would make a link, and braces a placeholder.
  const text = message.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");
  const physicalLocation = range && {
    artifactLocation: { uri: range.path.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" },
    region: { startLine: range.start_line, endLine: range.end_line },
  };
  return { ruleId, level, message: { text }, locations: physicalLocation ? [{ physicalLocation }] : [] };
}

/** SARIF 2.1.0, for line annotations. */
export function sarifReport(report: Reportable) {
  const { verdict, base_commit, patch_sha256 } = report;
  // Code scanning drops a result with no place, so one that is about the whole patch goes on its first file.
  const ofNotice =
    (level: Level) =>
    ({ code, message, hint, path = report.changed_files[0], line = 1 }: Notice) =>
      result(
        code,
        level,
        `${message}\n${hint}`,
        path === undefined ? undefined : { path, start_line: line, end_line: line },
      );
  const ofRanges = (ranges: readonly LineRange[] = [], ruleId: string, level: Level, text: string) =>
    ranges.map((range) => result(ruleId, level, text, range));
  const results = [
    ...report.reasons.map(ofNotice(verdict === "NEEDS_REVIEW" ? "warning" : "error")),
    ...report.warnings.map(ofNotice("warning")),
    ...ofRanges(report.unproven, "unproven", "warning", "No test notices if this change is reverted."),
    ...ofRanges(report.unrun, "unrun", "note", "No test runs these changed lines."),
    ...ofRanges(
      report.not_reached,
      "not-reached",
      "note",
      "There was no time to see whether a test notices this change.",
    ),
  ];
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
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
