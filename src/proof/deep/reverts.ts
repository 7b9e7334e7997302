import type { Node } from "web-tree-sitter";
import type { LineRange } from "../../core/proof.js";
import type { Trees } from "../../git/trees.js";
import { type Hunk, hunksBetween } from "../../patch/hunks.js";
import { isProse, lineOf } from "../../syntax/nodes.js";
import type { SyntaxQueries } from "../../syntax/queries.js";
import type { ClassifiedFile } from "../classify.js";
import { readCode } from "../code/read-code.js";

/** One hunk of source code, and its file as it would be without that hunk. */
export interface Revert {
  range: LineRange;
  /** The lines that it adds and that hold code. A hunk that only deletes has none, and its range is the line before. */
  codeLines: number[];
  /** Undefined if the hunk is the whole of a new file. */
  content?: Buffer;
}

/** The code's shape and words, without comments, docstrings and layout. */
export function normalizedCode(node: Node, syntax: SyntaxQueries): string {
  if (isProse(node, syntax)) return "";
  return node.childCount === 0 || syntax.kinds.strings.includes(node.type)
    ? `${node.text} `
    : `(${node.children.map((child) => normalizedCode(child, syntax)).join("")})`;
}

/** Where a name or a value stands: not a blank line, a comment or a lone bracket. */
function linesWithCode(node: Node, syntax: SyntaxQueries, lines = new Set<number>()): Set<number> {
  if (isProse(node, syntax)) return lines;
  if (node.namedChildCount === 0) lines.add(lineOf(node));
  for (const child of node.namedChildren) linesWithCode(child, syntax, lines);
  return lines;
}

function linesOf(bytes: Buffer | undefined): string[] {
  return bytes?.length ? bytes.toString("latin1").split(/(?<=\n)/) : [];
}

function without(hunk: Hunk, before: readonly string[], after: readonly string[]): Buffer {
  const from = (start: number, count: number) => (count === 0 ? start : start - 1);
  const old = from(hunk.oldStart, hunk.oldCount);
  const next = from(hunk.newStart, hunk.newCount);
  const lines = [
    ...after.slice(0, next),
    ...before.slice(old, old + hunk.oldCount),
    ...after.slice(next + hunk.newCount),
  ];
  return Buffer.from(lines.join(""), "latin1");
}

/** Hunks that change only comments, layout or inline tests are left out, and so are deleted files. */
export async function revertsOf(trees: Trees, file: ClassifiedFile): Promise<Revert[]> {
  const { path, newBytes } = file;
  if (file.role !== "source" || !newBytes || !file.after) return [];
  const code = await readCode(path, newBytes.toString(), linesWithCode);
  if (!code) return [];
  // With the patch's inline tests on both sides, only source is left to differ.
  const oldBytes = file.grafts?.control ?? file.oldBytes;
  const [before, after] = [linesOf(oldBytes), linesOf(newBytes)];
  const hunks = oldBytes
    ? await hunksBetween(trees, oldBytes, newBytes)
    : [{ oldStart: 0, oldCount: 0, newStart: 1, newCount: after.length }];
  const normalized = (bytes: Buffer) => readCode(path, bytes.toString(), normalizedCode);
  const patched = await normalized(newBytes);
  const reverts: Revert[] = [];
  for (const hunk of hunks) {
    const content = without(hunk, before, after);
    if ((await normalized(content)) === patched) continue;
    const start_line = Math.max(1, hunk.newStart);
    const range = { path, start_line, end_line: start_line + Math.max(0, hunk.newCount - 1) };
    const codeLines = Array.from({ length: hunk.newCount }, (_, offset) => start_line + offset).filter((line) =>
      code.has(line),
    );
    reverts.push({ range, codeLines, content: oldBytes && content });
  }
  return reverts;
}
