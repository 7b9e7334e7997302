// Undoes what editors, Windows and chat windows do to a patch. Context is never changed.
// All text here is latin1, which maps bytes to characters one to one.

export interface Reading {
  patch: Buffer;
  /** For `git apply`. */
  flags: string[];
}

const FILE_START = /^(diff |--- \S)/;
const HUNK_START = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const COUNTS = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/**
 * The ways to read a patch, the most faithful first. `hasPath` tells whether the base has a file or folder, and
 * `endsInCrlf` whether a file of the base uses CRLF.
 */
export async function* readings(
  given: Buffer,
  base: { hasPath(path: string): boolean; endsInCrlf(path: string): Promise<boolean> },
): AsyncGenerator<Reading> {
  const text = given.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  // A patch of a CRLF file has plain line ends on its headers; one that was saved as CRLF has none.
  const savedAsCrlf = /^[ \t]*(?:diff --git|\+\+\+) [^\r\n]*(\r?)\n/m.exec(text)?.[1] === "\r";
  const lines = unwrap((savedAsCrlf ? text.replaceAll("\r\n", "\n") : text).replace(/\n$/, "").split("\n"));
  const flags = lacksPrefixes(lines, base.hasPath) ? ["-p0"] : [];
  const recounted = recount(lines);
  yield { patch: bytesOf(recounted), flags };
  yield { patch: bytesOf(await matchLineEnds(recounted, flags.length === 0, base.endsInCrlf)), flags };
}

function bytesOf(lines: readonly string[]): Buffer {
  return Buffer.from(`${lines.join("\n")}\n`, "latin1");
}

/** Takes the patch out of Markdown fences, and out of an indentation that all its lines share. */
function unwrap(lines: string[]): string[] {
  const start = lines.findIndex((line) => FILE_START.test(line.trimStart()));
  const indent = /^[ \t]*/.exec(lines[start] ?? "")?.[0] ?? "";
  // `git show` indents the commit's message, which may quote a diff.
  if (indent && lines.some((line) => FILE_START.test(line))) return lines;
  const dedented = indent ? lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)) : lines;
  const isFence = (line: string) => /^(```|~~~)/.test(line);
  if (!dedented.slice(0, start).some(isFence)) return dedented;
  let inside = false;
  const fenced = dedented.filter((line) => {
    if (isFence(line)) inside = !inside;
    return inside || isFence(line);
  });
  return fenced.map((line) => (isFence(line) ? "(fence)" : line));
}

function headerPath(line: string): string | undefined {
  const name = /^(?:---|\+\+\+) "?([^\t"]+)/.exec(line)?.[1];
  return name === undefined || name === "/dev/null" ? undefined : Buffer.from(name, "latin1").toString();
}

function isFileHeader(lines: readonly string[], index: number): boolean {
  return (
    !!lines[index]?.startsWith("--- ") && !!lines[index + 1]?.startsWith("+++ ") && !!lines[index + 2]?.startsWith("@@")
  );
}

/** With prefixes, the two sides' first segments differ (`a/`, `b/`); without, a file has the same name on both. */
function lacksPrefixes(lines: readonly string[], hasPath: (path: string) => boolean): boolean {
  for (const [index, line] of lines.entries()) {
    const both = /^diff --git (.+)$/.exec(line)?.[1];
    if (both) {
      if (both.slice(0, (both.length - 1) / 2) === both.slice((both.length + 1) / 2)) return true;
      return !/^"?([a-z12])\/.* "?(?!\1)[a-z12]\//.test(both);
    }
    if (!isFileHeader(lines, index)) continue;
    const [old, next] = [headerPath(line), headerPath(lines[index + 1] ?? "")];
    if (old && next) return old === next || hasPath(next) || (hasPath(old) && !old.startsWith("a/"));
    return old ? hasPath(old) : !next?.startsWith("b/");
  }
  return false;
}

/**
 * Sets each hunk's counts from its lines. Git trusts the counts and skips what follows as prose, so counts that are
 * too small would silently drop the end of a hunk.
 */
function recount(lines: readonly string[]): string[] {
  const result: string[] = [];
  for (let index = 0; index < lines.length; ) {
    const header = lines[index++] ?? "";
    const start = HUNK_START.exec(header);
    if (!start) {
      result.push(header);
      continue;
    }
    const body = hunkBody(lines, index, header);
    index += body.length;
    const count = (other: string) => body.filter((line) => line[0] !== other && line[0] !== "\\").length;
    result.push(`@@ -${start[1]},${count("+")} +${start[2]},${count("-")} @@`);
    for (const line of body) result.push(line === "" || line === "\r" ? ` ${line}` : line);
  }
  return result;
}

function hunkBody(lines: readonly string[], from: number, header: string): string[] {
  const [, oldCount = "1", newCount = "1"] = COUNTS.exec(header) ?? [];
  let [old, next] = [Number(oldCount), Number(newCount)];
  let end = from;
  // The end of the lines that the counts vouch for, if they add up.
  let counted = from;
  for (; end < lines.length; end++) {
    const line = lines[end] ?? "";
    const isDone = old === 0 && next === 0;
    if (!/^([ +\\-]|\r?$)/.test(line)) break;
    if (isFileHeader(lines, end) && !(old === 1 && next === 1)) break;
    // The signature of `git format-patch`, or prose after a blank line.
    if (isDone && (/^-- ?$/.test(line) || (line === "" && !continuesToHunk(lines, end)))) break;
    if (line[0] !== "+" && line[0] !== "\\") old--;
    if (line[0] !== "-" && line[0] !== "\\") next--;
    if (old === 0 && next === 0) counted = end + 1;
  }
  while (end > counted && lines[end - 1] === "") end--;
  return lines.slice(from, end);
}

/** Whether the lines after a blank one are more of a hunk, and not a list in prose. */
function continuesToHunk(lines: readonly string[], blank: number): boolean {
  let end = blank;
  while (end < lines.length && /^([ +\\-]|$)/.test(lines[end] ?? "") && !isFileHeader(lines, end)) end++;
  return lines.slice(blank, end).some((line) => /^(\+|-(?![ -]\S|- ?$))/.test(line));
}

/** Gives each file's hunks the line ends that the file has in the base. */
async function matchLineEnds(
  lines: readonly string[],
  hasPrefixes: boolean,
  endsInCrlf: (path: string) => Promise<boolean>,
): Promise<string[]> {
  const result: string[] = [];
  let end: string | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (isFileHeader(lines, index)) {
      const path = headerPath(line)?.replace(hasPrefixes ? /^[^/]*\// : "", "");
      end = path === undefined ? undefined : (await endsInCrlf(path)) ? "\r" : "";
      result.push(line, lines[++index] ?? "");
    } else if (end !== undefined && /^[ +-]/.test(line) && !lines[index + 1]?.startsWith("\\")) {
      result.push(line.replace(/\r?$/, end));
    } else {
      if (line.startsWith("diff ")) end = undefined;
      result.push(line);
    }
  }
  return result;
}
