import type { AttemptView } from "../../app/runs/views.js";
import {
  describeComparisons,
  describeDifference,
  describeMutant,
  describeMutantCounts,
} from "../../core/deep-findings.js";
import type { Notice } from "../../core/errors.js";
import { isAccepting, type LineRange, VERDICT_MEANINGS, type Verdict } from "../../core/proof.js";
import { firstLine, placeOf, plural } from "../../core/text.js";
import { indent, inert, paint } from "../terminal.js";

const MAX_SHOWN = 8;
const MAX_LINE = 300;

function colourOf(verdict: Verdict) {
  return isAccepting(verdict) ? "green" : verdict === "FAIL" || verdict === "REFUSED" ? "red" : "yellow";
}

function renderNotices(notices: readonly Notice[], mark: string): string[] {
  return notices.map(({ message, hint }, index) => {
    const lines = [inert(message), ...(hint === notices[index + 1]?.hint ? [] : [paint("dim", inert(hint))])];
    return `${mark} ${indent(lines.join("\n")).trimStart()}`;
  });
}

function renderList(label: string, items: readonly string[], note: (item: string) => string = () => ""): string[] {
  const shown = items.slice(0, MAX_SHOWN).map((item) => `${label} ${inert(item)}${paint("dim", note(item))}`);
  return items.length > MAX_SHOWN ? [...shown, `${label} … and ${items.length - MAX_SHOWN} more`] : shown;
}

function renderDifferences({ differences = [], comparisons }: AttemptView): string[] {
  return [
    ...renderList(
      paint("cyan", "differs"),
      differences.map((each) => `${each.number}. ${describeDifference(each)} (${each.path}:${each.line})`),
    ),
    ...renderList(paint("dim", "compared"), describeComparisons(comparisons)),
  ];
}

function renderMutants({ surviving_mutants = [], mutants }: AttemptView): string[] {
  const counts = describeMutantCounts(mutants, surviving_mutants.length);
  return [
    ...renderList(
      paint("yellow", "weak tests"),
      surviving_mutants.map((each) => `${each.path}:${each.line} ${describeMutant(each)}`),
    ),
    ...(counts ? [paint("dim", counts)] : []),
  ];
}

function renderDepth({ unproven, unrun, not_reached }: AttemptView): string[] {
  if (!unproven) return [];
  const list = (label: string, ranges: readonly LineRange[] = [], note: string) =>
    renderList(paint("yellow", label), ranges.map(placeOf), () => `  ${note}`);
  const lines = [
    ...list("unproven", unproven, "no test notices if this is reverted"),
    ...list("never run", unrun, "no test runs this"),
    ...list("not examined", not_reached, "raise --deep-seconds"),
  ];
  return lines.length > 0 ? lines : [paint("dim", "No change to code can be reverted unnoticed.")];
}

/** What the verdict does not cover, and which tests are no longer as the base has them. */
function renderScope({ not_run, edited_tests }: AttemptView): string[] {
  const short = (text: string) => firstLine(text, MAX_LINE);
  return [
    ...renderList(
      paint("yellow", "not run"),
      not_run.map(({ what, why }) => `${short(what)}: ${short(why)}`),
    ),
    ...renderList(
      paint("yellow", "edited test"),
      edited_tests.map(({ path, line, name, change }) => `${short(path)}:${line} ${short(name)} (${change})`),
    ),
  ];
}

/** The verdict first, then why. */
export function renderAttempt(attempt: AttemptView): string {
  const { verdict, reasons, warnings, tests, assurance, accepted_at } = attempt;
  if (!verdict || !tests) return "";
  const colour = colourOf(verdict);
  const facts = [
    `${plural(tests.passed_count, "test")} passed`,
    ...(assurance === "ASSURANCE_PARTIAL" ? ["partial assurance"] : []),
    ...(attempt.environment?.tools ?? []).map(({ name, version }) => inert(`${name} ${version}`)),
  ];
  const details = [
    ...renderNotices(reasons, paint(colour, "✗")),
    ...renderList(paint("green", "fixed"), tests.fixed, (id) => (tests.new_api.includes(id) ? " (new API)" : "")),
    ...renderList(paint("yellow", "still failing"), tests.pre_existing),
    ...renderScope(attempt),
    ...renderDifferences(attempt),
    ...renderDepth(attempt),
    ...renderMutants(attempt),
    ...renderNotices(warnings, paint("yellow", "!")),
    ...(tests.passed_count > 0 ? [paint("dim", facts.join(", "))] : []),
  ];
  const meaning = accepted_at ? "A person has accepted it." : VERDICT_MEANINGS[verdict];
  const judged = attempt.judged ? paint("dim", ` Judged: ${inert(firstLine(attempt.judged, MAX_LINE))}.`) : "";
  return [`${paint([colour, "bold"], verdict)}  ${meaning}${judged}`, ...details.map((line) => indent(line))].join(
    "\n",
  );
}
