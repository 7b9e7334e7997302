// Git trusts a hunk's counts and skips what follows as prose, so counts that are too small would silently drop the end
// of a hunk. Lines here are without their line ends.

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const HUNK_LINE = /^([ +\\-]|\r?$)/;
const STRUCTURE = /^(@@|diff |Index: |\(fence\)$|From [0-9a-f]{40})/;

export function isFileHeader(lines: readonly string[], index: number): boolean {
  return ["--- ", "+++ ", "@@"].every((start, offset) => lines[index + offset]?.startsWith(start));
}

/** Sets each hunk's counts from its lines. */
export function recount(lines: readonly string[]): string[] {
  const result: string[] = [];
  for (let index = 0; index < lines.length; ) {
    const header = lines[index++] ?? "";
    // Git looks for a hunk's place by its context, so a header with no numbers may name any line.
    const [, oldStart = "2", oldCount = "1", newStart = "2", newCount = "1"] = HEADER.exec(header) ?? [];
    const body = header.startsWith("@@") ? hunkBody(lines, index, Number(oldCount), Number(newCount)) : undefined;
    if (!body) {
      result.push(header);
      continue;
    }
    index += body.length;
    const count = (other: string) => body.filter((line) => line[0] !== other && line[0] !== "\\").length;
    result.push(`@@ -${oldStart},${count("+")} +${newStart},${count("-")} @@`);
    for (const line of body) result.push(line === "" || line === "\r" ? ` ${line}` : line);
  }
  return result;
}

/** Undefined for a hunk that a stray line cuts in two. It is left as it is, for git to refuse. */
function hunkBody(lines: readonly string[], from: number, oldCount: number, newCount: number): string[] | undefined {
  let [old, next, end] = [oldCount, newCount, from];
  // The end of the lines that the counts vouch for, if they add up.
  let counted = from;
  for (; end < lines.length; end++) {
    const line = lines[end] ?? "";
    if (!HUNK_LINE.test(line) || (isFileHeader(lines, end) && !(old === 1 && next === 1))) break;
    // The signature of `git format-patch`, or prose after a blank line.
    if (old === 0 && next === 0 && (/^-- ?$/.test(line) || (line === "" && !changesFollow(lines, end, HUNK_LINE))))
      break;
    if (line[0] !== "+" && line[0] !== "\\") old--;
    if (line[0] !== "-" && line[0] !== "\\") next--;
    if (old === 0 && next === 0) counted = end + 1;
  }
  if (counted === from && changesFollow(lines, end, /^/)) return undefined;
  // Past the lines that the counts vouch for, a line of spaces is no context either.
  const blank = counted > from ? /^ *$/ : /^$/;
  while (end > counted && blank.test(lines[end - 1] ?? "")) end--;
  return lines.slice(from, end);
}

/** Whether the next lines of this shape hold more of a hunk, and not just a list in prose. */
function changesFollow(lines: readonly string[], from: number, shape: RegExp): boolean {
  for (let index = from; index < lines.length && !isFileHeader(lines, index); index++) {
    const line = lines[index] ?? "";
    if (!shape.test(line) || STRUCTURE.test(line)) break;
    if (/^(\+|-(?![ -]\S|- ?$))/.test(line)) return true;
  }
  return false;
}
