// Undoes what editors, Windows and chat windows do to a patch. Context is never changed.
// All text here is latin1, which maps bytes to characters one to one.
import { isFileHeader, recount } from "./recount.js";
import { startsCommit } from "./series.js";

export interface Repair {
  patch: Buffer;
  /** For `git apply`. */
  flags: string[];
}

const FILE_START = /^(diff |--- \S)/;

/** The lines of a patch, out of whatever it was saved or pasted in. */
export function linesOf(given: Buffer): string[] {
  const text = given.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  // A patch of a CRLF file has plain line ends on its headers; one that was saved as CRLF has none.
  const savedAsCrlf = /^[ \t]*(?:diff --git|\+\+\+) [^\r\n]*(\r?)\n/m.exec(text)?.[1] === "\r";
  return unwrap((savedAsCrlf ? text.replaceAll("\r\n", "\n") : text).replace(/\n$/, "").split("\n"));
}

/**
 * The ways to read a patch, the most faithful first. `hasPath` tells whether the base has a file or folder, and
 * `endsInCrlf` whether a file of the base uses CRLF.
 */
export async function* repairs(
  lines: readonly string[],
  base: { hasPath(path: string): boolean; endsInCrlf(path: string): Promise<boolean> },
): AsyncGenerator<Repair> {
  const hasPrefixes = !lacksPrefixes(lines, base.hasPath);
  const recounted = recount(lines);
  const prefixes = hasPrefixes ? [] : ["-p0"];
  // Git ties a hunk with no context after it to the file's end. That is right for a diff that git made with context,
  // and wrong for one made with none, or by a model.
  const anchorings = recounted.some((line) => line.startsWith(" ")) ? [[], ["--unidiff-zero"]] : [["--unidiff-zero"]];
  for (const anchoring of anchorings) {
    const flags = [...prefixes, ...anchoring];
    yield { patch: bytesOf(recounted), flags };
    yield { patch: bytesOf(await matchLineEnds(recounted, hasPrefixes, base.endsInCrlf)), flags };
  }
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
  // A fence after the start of a mail is part of its message.
  const opening = dedented.slice(0, start).find((line) => isFence(line) || startsCommit(line));
  if (!isFence(opening ?? "")) return dedented;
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
