import { unique } from "../../core/collections.js";
import type { LineRange } from "../../core/proof.js";
import { type PreparedProject, runSuite } from "../run-suite.js";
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
export async function unrunLines(
  prepared: PreparedProject,
  patched: string,
  reverts: readonly Revert[],
): Promise<LineRange[] | undefined> {
  const cover = unique(reverts.filter(({ codeLines }) => codeLines.length > 0).map(({ range }) => range.path));
  if (cover.length === 0) return [];
  const { unrun } = await runSuite(prepared, patched, undefined, { cover });
  return unrun && reverts.flatMap((revert) => rangesOf(revert, new Set(unrun[revert.range.path])));
}
