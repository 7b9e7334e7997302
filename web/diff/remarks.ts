// Everything that is said about an attempt, each with its place in the patch if it has one.
import { type EditedTest, isLoss, type LineRange, type NotRun } from "../../src/core/proof.js";
import { clip, plural } from "../../src/core/text.js";
import type { Attempt } from "../api/types.js";
import type { Tone } from "../words.js";
import { deepRemarksOf } from "./deep-remarks.js";
import type { DiffFile } from "./files.js";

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
  /** In the patched file, unless `isOnBase`. */
  line?: number;
  lastLine?: number;
  isOnBase?: boolean;
  /** It is about an edit of a test, whose old and new lines are shown with it. */
  quotesChange?: boolean;
}

/** An attempt, or a tournament's arm, which has fewer fields. */
export type Judged = Pick<Attempt, "verdict" | "reasons" | "changed_files"> & Partial<Omit<Attempt, "patch_sha256">>;

const MAX_TEXT = 600;
const TEST_EDITS = ["rewritten-tests", "fewer-assertions", "test-data-changed"];

type Said = Omit<Remark, "id">;

/** A critic writes prose, in which a place looks like `src/cart.js:12`. */
function placeIn(finding: string, files: readonly string[]): Pick<Remark, "path" | "line"> {
  const path = files.filter((file) => finding.includes(file)).sort((a, b) => b.length - a.length)[0];
  const rest = path && finding.slice(finding.indexOf(path) + path.length);
  const line = /^`?(?::|,? line )(\d+)/.exec(rest ?? "")?.[1];
  return { path, line: line ? Number(line) : undefined };
}

function findingsOf(attempt: Judged, label: string, opinion: Attempt["review"]): Said[] {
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
    line,
    isOnBase: change === "removed",
  };
}

/** What a reader of the diff alone would miss. */
function aboutFile({ path, isBinary, hunks }: DiffFile): Said[] {
  if (isBinary) {
    const message = "This file changes, and cannot be shown: it holds a NUL byte, so git takes it for binary.";
    const hint = "If it is code, apply the saved patch to a copy and read it with `git diff --text`.";
    return [{ label: "Not shown", tone: "warn", message, hint, path }];
  }
  const escaped = hunks.flatMap(({ lines }) => lines.filter(({ isEscaped }) => isEscaped));
  if (escaped.length === 0) return [];
  const lines = plural(escaped.length, "added line holds", "added lines hold");
  const message = `${lines} invisible characters or bytes that are not UTF-8. They are shown as escapes.`;
  return [{ label: "Invisible", tone: "warn", message, path, line: escaped[0]?.after }];
}

export function remarksOf(name: string, judged: Judged, files: readonly DiffFile[] = []): Remark[] {
  const { verdict, reasons, warnings = [], not_run = [], edited_tests = [] } = judged;
  const tone = verdict === "FAIL" || verdict === "REFUSED" ? "bad" : "warn";
  const said: Said[] = [
    ...reasons.map(
      (reason): Said => ({
        ...reason,
        label: "Reason",
        tone,
        // It is the base's own test that failed.
        isOnBase: reason.code === "rewritten-tests",
        quotesChange: TEST_EDITS.includes(reason.code),
      }),
    ),
    ...files.flatMap(aboutFile),
    ...warnings.map((warning): Said => ({ ...warning, label: "Warning", tone: "warn" })),
    ...findingsOf(judged, "Audit", judged.audit),
    ...findingsOf(judged, "Review", judged.review),
    ...deepRemarksOf(judged),
    ...about(judged.unproven, "Unproven", "This change can be reverted without any test noticing."),
    ...about(judged.unrun, "Never run", "No test runs this."),
    ...about(judged.not_reached, "Not examined", "There was no time to see whether a test needs this change."),
    ...not_run.map(aboutOmission),
    ...edited_tests.map(aboutEdit),
  ];
  return said.map((remark, index) => ({ ...remark, id: `remark-${name}-${index}` }));
}

export const needsReading = ({ tone }: Remark) => tone === "bad" || tone === "warn";

/** How many places in the patch need reading. */
export function countMarked({ changed_files }: Judged, remarks: readonly Remark[]): number {
  const changed = new Set<string | undefined>(changed_files);
  const marked = remarks.filter((remark) => needsReading(remark) && changed.has(remark.path));
  return new Set(marked.map(({ path, line }) => `${line}:${path}`)).size;
}

export const anchorOfRemark = ({ isOnBase, line, lastLine = line }: Remark) => `${isOnBase ? "-" : "+"}${lastLine}`;

/** The files with reasons first, then those with other marks, then the rest. Each group keeps the patch's order. */
export function byAttention(files: readonly DiffFile[], remarks: ReadonlyMap<unknown, readonly Remark[]>): DiffFile[] {
  const weightOf = (remark: Remark) => (remark.label === "Reason" ? 3 : needsReading(remark) ? 2 : 1);
  const need = ({ path }: DiffFile) =>
    remarks.get(path)?.reduce((most, each) => Math.max(most, weightOf(each)), 0) ?? 0;
  return files.toSorted((a, b) => need(b) - need(a));
}
