// Everything that is said about an attempt, each with its place in the patch if it has one.
import type { LineRange } from "../../src/core/proof.js";
import type { Attempt } from "../api/types.js";
import type { Tone } from "../words.js";

export interface Remark {
  /** Unique in an attempt. */
  id: string;
  label: string;
  tone: Tone;
  message: string;
  hint?: string;
  path?: string;
  /** In the patched file. */
  line?: number;
  lastLine?: number;
}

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

export function remarksOf(attempt: Attempt): Remark[] {
  const tone = attempt.verdict === "FAIL" || attempt.verdict === "REFUSED" ? "bad" : "warn";
  const said: Said[] = [
    ...attempt.reasons.map((reason): Said => ({ ...reason, label: "Reason", tone })),
    ...attempt.warnings.map((warning): Said => ({ ...warning, label: "Warning", tone: "warn" })),
    ...findingsOf(attempt, "Audit", attempt.audit),
    ...findingsOf(attempt, "Review", attempt.review),
    ...about(attempt.unproven, "Unproven", "This change can be reverted without any test noticing."),
    ...about(attempt.unrun, "Not run", "No test runs this."),
  ];
  return said.map((remark, index) => ({ ...remark, id: `remark-${attempt.number}-${index}` }));
}
