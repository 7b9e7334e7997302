import type { Report } from "../../core/evidence.js";
import type { LineRange } from "../../core/proof.js";
import type { Revert } from "./reverts.js";

/** Joins the lines of one hunk that only comments and blank lines lie between. */
function rangesOf({ range: { path }, codeLines }: Revert, unrun: ReadonlySet<number>): LineRange[] {
  const ranges: LineRange[] = [];
  for (const [index, line] of codeLines.entries()) {
    if (!unrun.has(line)) continue;
    const last = ranges.at(-1);
    if (last && last.end_line === codeLines[index - 1]) last.end_line = line;
    else ranges.push({ path, start_line: line, end_line: line });
  }
  return ranges;
}

/** The changed lines that no test runs. Undefined if the runner cannot tell. */
export function unrunLines({ unrun }: Report, reverts: readonly Revert[]): LineRange[] | undefined {
  return unrun && reverts.flatMap((revert) => rangesOf(revert, new Set(unrun[revert.range.path])));
}
