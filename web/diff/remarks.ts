// Everything that is said about an attempt, each with its place in the patch if it has one.
import { type EditedTest, isLoss, type LineRange, type NotRun } from "../../src/core/proof.js";
import { clip } from "../../src/core/text.js";
import type { Attempt } from "../api/types.js";
import type { Tone } from "../words.js";
import { deepRemarksOf } from "./deep-remarks.js";

export interface Remark {
  /** Unique in an attempt. */
  id: string;
  /** These are listed apart, so that many reasons cannot push them out of sight. */
  list?: "not_run" | "edited_tests";
  label: string;
  tone: Tone;
  message: string;
  hint?: string;
  path?: string;
  /** In the patched file. */
  line?: number;
  lastLine?: number;
}

const MAX_TEXT = 600;

type Said = Omit<Remark, "id">;

/** A critic writes prose, in which a place looks like `src/cart.js:12`. */
function placeIn(finding: string, files: readonly string[]): Pick<Remark, "path" | "line"> {
  const path = files.filter((file) => finding.includes(file)).sort((a, b) => b.length - a.length)[0];
  const rest = path && finding.slice(finding.indexOf(path) + path.length);
  const line = /^`?(?::|,? line )(\d+)/.exec(rest ?? "")?.[1];
  return { path, line: line ? Number(line) : undefined };
}

function findingsOf(attempt: Attempt, label: string, opinion: Attempt["review"]): Said[] {
  const tone = opinion?.decision === "APPROVE" ? "plain" : "warn";
  return (opinion?.findings ?? []).map((message) => ({
    label,
    tone,
    message,
    ...placeIn(message, attempt.changed_files),
  }));
}

function about(ranges: LineRange[] | undefined, label: string, message: string): Said[] {
  const place = ({ path, start_line, end_line }: LineRange) => ({ path, line: start_line, lastLine: end_line });
  return (ranges ?? []).map((range) => ({ label, tone: "warn", message, ...place(range) }));
}

function aboutOmission({ what, why }: NotRun): Said {
  return { list: "not_run", label: "Not run", tone: "warn", message: clip(what, MAX_TEXT), hint: clip(why, MAX_TEXT) };
}

function aboutEdit(test: EditedTest): Said {
  const { path, name, line, change } = test;
  return {
    list: "edited_tests",
    label: "Edited test",
    tone: isLoss(test) ? "warn" : "plain",
    message: `${clip(name, MAX_TEXT)} (${change})`,
    path,
    // A test that is gone has no line in the patched file.
    line: change === "removed" ? undefined : line,
  };
}

export function remarksOf(attempt: Attempt): Remark[] {
  const tone = attempt.verdict === "FAIL" || attempt.verdict === "REFUSED" ? "bad" : "warn";
  const said: Said[] = [
    ...attempt.reasons.map((reason): Said => ({ ...reason, label: "Reason", tone })),
    ...attempt.warnings.map((warning): Said => ({ ...warning, label: "Warning", tone: "warn" })),
    ...findingsOf(attempt, "Audit", attempt.audit),
    ...findingsOf(attempt, "Review", attempt.review),
    ...deepRemarksOf(attempt),
    ...about(attempt.unproven, "Unproven", "This change can be reverted without any test noticing."),
    ...about(attempt.unrun, "Never run", "No test runs this."),
    ...attempt.not_run.map(aboutOmission),
    ...attempt.edited_tests.map(aboutEdit),
  ];
  return said.map((remark, index) => ({ ...remark, id: `remark-${attempt.number}-${index}` }));
}
