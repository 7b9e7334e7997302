// Reading and editing code by its syntax tree.
import type { Node } from "web-tree-sitter";

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** The edits must not overlap. */
export function edited(source: string, edits: readonly Splice[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start || b.end - a.end)
    .reduce((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), source);
}

/** Code without its comments and layout, and without the nodes that `isLeftOut` picks. */
export function tokensOf(node: Node, isLeftOut: (node: Node) => boolean = () => false): string {
  if (node.type.endsWith("comment") || node.type === "," || node.type === ";" || isLeftOut(node)) return "";
  if (node.type === "string") return JSON.stringify(node.text.slice(1, -1));
  if (node.childCount === 0) return node.text;
  return node.children
    .map((child) => tokensOf(child, isLeftOut))
    .filter(Boolean)
    .join(" ");
}

/** Fills a canary's `$1` and `$2` with numbers, the first smaller, that patched code cannot know beforehand. */
export function withNumbers(template: string, name: string): string {
  const first = 10 + [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 887, 0);
  return template.replaceAll("$1", String(first)).replaceAll("$2", String(first + 1 + (first % 7)));
}

/** A table from rows such as `["equal strictEqual", "$1, $2"]`, whose first column lists the names. */
export function tableOf(rows: ReadonlyArray<readonly [names: string, value: string]>): ReadonlyMap<string, string> {
  return new Map(rows.flatMap(([names, value]) => names.split(" ").map((name) => [name, value] as const)));
}
