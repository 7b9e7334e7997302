// One `git apply` reads deletions and renames against the tree that it started from. So a series is cut into parts,
// each for the tree that the one before it made. Lines here are latin1, without their line ends.
import { isFileHeader } from "./recount.js";

/** How `git format-patch`, a mailbox and `git log` start each commit. */
const COMMIT_START = /^(From \S+ +\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}|commit [0-9a-f]{40,64}( \(.*\))?)\s*$/;
const COVER_LETTER = /^Subject: \[[^\]]*\b0+\/\d+\]/i;
/** Also a diff that was damaged or encoded, which must be refused and not passed over. */
const SIGN_OF_DIFF = /^(diff -|@@ |\+\+\+ |Content-Transfer-Encoding: base64| \d+ files? changed)/i;

export function startsCommit(line: string): boolean {
  return COMMIT_START.test(line);
}

/** The parts of a patch, in the order given. Most patches have one. */
export function partsOf(lines: readonly string[], inBase: (path: string) => boolean): string[][] {
  const starts = lines.flatMap((line, index) => (startsCommit(line) ? [index] : []));
  const commits = cutAt(lines, starts).filter(hasDiff);
  return commits.length === 0 ? [[...lines]] : commits.flatMap((commit) => cutAt(commit, repeatsIn(commit, inBase)));
}

function cutAt(lines: readonly string[], indexes: readonly number[]): string[][] {
  return [0, ...indexes].map((start, number) => lines.slice(start, indexes[number]));
}

function hasDiff(lines: readonly string[]): boolean {
  const headers = startsCommit(lines[0] ?? "") ? lines.slice(0, lines.indexOf("")) : [];
  return !headers.some((line) => COVER_LETTER.test(line)) && lines.some((line) => SIGN_OF_DIFF.test(line));
}

/** Where diffs were joined with nothing between them: at each file that an earlier diff wrote. */
function repeatsIn(lines: readonly string[], inBase: (path: string) => boolean): number[] {
  const repeats: number[] = [];
  const written = new Set<string>();
  for (const { index, reads, writes } of fileDiffsIn(lines)) {
    if (reads !== undefined && written.has(reads)) {
      repeats.push(index);
      written.clear();
    }
    // Within one diff, a file may be renamed over another that is itself renamed further down.
    if (reads === writes || !inBase(Buffer.from(writes, "latin1").toString())) written.add(writes);
  }
  return repeats;
}

interface FileDiff {
  index: number;
  /** A copy has none: it reads its source as it was before the diff. */
  reads?: string;
  writes: string;
}

function* fileDiffsIn(lines: readonly string[]): Generator<FileDiff> {
  const unquoted = (name: string) => name.replace(/^"|"?(\t.*)?$/g, "");
  const bare = (name: string) => unquoted(name).replace(/^[abciwo]\//, "");
  let inGitHeader = false;
  for (const [index, line] of lines.entries()) {
    if (line.startsWith("diff --git ")) {
      inGitHeader = true;
      // At most two modes and a similarity come before the names.
      const header = lines.slice(index + 1, index + 6).join("\n");
      const [, how, from = "", to = ""] =
        /^(?:(?:old|new|similarity) .*\n)*(rename|copy) from (.*)\n\1 to (.*)/.exec(header) ?? [];
      const both = line.slice("diff --git ".length);
      const name = bare(both.slice((both.length + 1) / 2));
      if (how) yield { index, reads: how === "rename" ? unquoted(from) : undefined, writes: unquoted(to) };
      else yield { index, reads: name, writes: name };
    } else if (line.startsWith("@@")) {
      inGitHeader = false;
    } else if (!inGitHeader && isFileHeader(lines, index)) {
      const [old, next] = [bare(line.slice(4)), bare(lines[index + 1]?.slice(4) ?? "")];
      const name = next === "/dev/null" ? old : next;
      yield { index, reads: name, writes: name };
    }
  }
}
