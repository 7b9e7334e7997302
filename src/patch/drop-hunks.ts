// A part of one of our own diffs. Latin-1 keeps every byte as it is.
import { UserError } from "../core/errors.js";

/** Both count from 0, in the diff's order. Without `hunk`, it is the file's whole change. */
export interface HunkIndex {
  file: number;
  hunk?: number;
}

const RANGES = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** git looks for a hunk at its new start first, so that must not count on the lines of a dropped one. */
function renumbered(hunks: readonly string[], isDropped: (index: number) => boolean): string[] {
  let shift = 0;
  return hunks.flatMap((hunk, index) => {
    const [, oldStart, oldCount = "1", newStart, newCount = "1"] = RANGES.exec(hunk) ?? [];
    if (!isDropped(index))
      return hunk.replace(RANGES, `@@ -${oldStart},${oldCount} +${Number(newStart) - shift},${newCount} @@`);
    shift += Number(newCount) - Number(oldCount);
    return [];
  });
}

function fileWithout(file: string, dropped: ReadonlySet<number | undefined>): string {
  if (dropped.size === 0) return file;
  if (dropped.has(undefined)) return "";
  const [header = "", ...hunks] = file.split(/(?<=\n)(?=@@ )/);
  const kept = renumbered(hunks, (index) => dropped.has(index));
  if (kept.length > 0) return header + kept.join("");
  // A new name or mode is a change of its own.
  return /\n(rename from|old mode) /.test(header) ? header.slice(0, header.indexOf("\nindex ") + 1) : "";
}

export function dropHunks(diff: Buffer, drop: readonly HunkIndex[]): Buffer {
  const files = diff.toString("latin1").split(/(?<=\n)(?=diff --git )/);
  const dropped = files.map(() => new Set<number | undefined>());
  for (const { file, hunk } of drop) {
    const text = files[file];
    if (text === undefined || (hunk ?? -1) >= text.split("\n@@ ").length - 1) {
      const named = hunk === undefined ? `file ${file}` : `hunk ${hunk} in file ${file}`;
      throw new UserError("bad-usage", `The patch has no ${named}.`, "Files and hunks count from 0.");
    }
    dropped[file]?.add(hunk);
  }
  const rest = files.map((file, index) => fileWithout(file, dropped[index] ?? new Set())).join("");
  if (rest === "") throw new UserError("bad-usage", "Nothing would be left of the patch.", "Keep at least one hunk.");
  return Buffer.from(rest, "latin1");
}
