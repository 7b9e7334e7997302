import {
  describeComparisons,
  describeDifference,
  describeMutant,
  describeMutantCounts,
} from "../core/deep-findings.js";
import type { Notice } from "../core/errors.js";
import { type Reportable, VERDICT_MEANINGS } from "../core/proof.js";
import { clip, placeOf, plural } from "../core/text.js";

/** With the clipping of each item, this keeps a report within the 65,536 characters of a GitHub comment. */
const MAX_ITEMS = 12;
/** For items that hold several pieces of code. */
const MAX_LONG_ITEMS = 6;

/** Nothing in a code span is markup, a link or a mention, so all text from a patch or its tests goes in one. */
function code(text: string): string {
  const line = clip(text, 300)
    .replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, " ")
    // The fence must outgrow the longest run of backticks, which could treble the item's length.
    .replace(/`{9,}/g, "````````…");
  const fence = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 || line === "" ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

function section(title: string, items: readonly string[], most = MAX_ITEMS): string[] {
  if (items.length === 0) return [];
  const more = items.length > most ? [`and ${items.length - most} more`] : [];
  return [`### ${title}\n\n${[...items.slice(0, most), ...more].map((item) => `- ${item}`).join("\n")}`];
}

const notice = ({ message }: Notice) => code(message);

/** For a pull request: the verdict, then what to read first. */
export function markdownReport(report: Reportable): string {
  const { verdict, reasons, warnings, tests, unproven = [], unrun = [], not_reached = [] } = report;
  if (!verdict || !tests) return "## RepoPilot\n\nThe patch has not been judged yet.\n";
  const { differences = [], surviving_mutants = [] } = report;
  const mutantCounts = describeMutantCounts(report.mutants, surviving_mutants.length);
  const newApi = new Set(tests.new_api);
  const readFirst = [
    ...unproven.map((range) => `${code(placeOf(range))}: no test notices if this is reverted`),
    ...unrun.map((range) => `${code(placeOf(range))}: no test runs this`),
    ...not_reached.map((range) => `${code(placeOf(range))}: not examined, for lack of time`),
  ];
  const facts = [
    `${plural(tests.passed_count, "test")} passed`,
    ...(report.assurance === "ASSURANCE_PARTIAL" ? ["partial assurance"] : []),
    `base ${code(report.base_commit.slice(0, 12))}`,
    `patch ${code(report.patch_sha256)}`,
  ];
  return `${[
    `## RepoPilot: ${verdict}`,
    `${VERDICT_MEANINGS[verdict]}${report.accepted_at ? " A person has accepted it." : ""}${report.judged ? ` Judged: ${code(report.judged)}.` : ""}`,
    ...section("Why", reasons.map(notice)),
    ...section(
      "Changed behaviour",
      differences.map((each) => `${each.number}: ${describeDifference(each, code)}`),
      MAX_LONG_ITEMS,
    ),
    ...section("Functions with no difference to show", describeComparisons(report.comparisons, code), MAX_LONG_ITEMS),
    ...section("Read first", readFirst),
    ...(report.unproven && readFirst.length === 0
      ? ["With `--deep`: no change to code can be reverted unnoticed."]
      : []),
    ...section(
      "Weak tests",
      surviving_mutants.map((each) => `${code(`${each.path}:${each.line}`)}: ${describeMutant(each, code)}`),
      MAX_LONG_ITEMS,
    ),
    ...(mutantCounts ? [mutantCounts] : []),
    ...section(
      "Not run",
      report.not_run.map(({ what, why }) => `${code(what)}: ${code(why)}`),
    ),
    ...section(
      "Edited tests",
      report.edited_tests.map(({ path, line, name, change }) => `${code(`${path}:${line}`)} ${code(name)}: ${change}`),
    ),
    ...section("Warnings", warnings.map(notice)),
    ...section("Broken", tests.broken.map(code)),
    ...section(
      "Fixed",
      tests.fixed.map((id) => `${code(id)}${newApi.has(id) ? " (new API)" : ""}`),
    ),
    ...section("Failing with or without the patch", tests.pre_existing.map(code)),
    facts.join(" · "),
  ].join("\n\n")}\n`;
}
