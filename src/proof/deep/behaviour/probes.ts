// Probes in the patched code, which tell the search which statements a call has run.
import { diffLines } from "diff";
import type { Node } from "web-tree-sitter";
import type { BehaviourRules } from "../../../project/behaviour.js";
import { enclosing, lineOf, nodesOf } from "../../../syntax/nodes.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { readCode } from "../../code/read-code.js";
import type { SourceFile } from "./targets.js";

const MOST_EDITS = 2000;

/** A place is the number of a probe. */
export interface Probes {
  files: Map<string, Buffer>;
  /** The statements that the patch changes. */
  changed: { place: number; path: string; line: number }[];
}

/** Those in functions that start a line. A docstring or a directive must stay the first. */
function statementsIn(root: Node, { kinds, isStatement }: SyntaxQueries) {
  const skipped = [...kinds.comments, ...kinds.cases];
  return [
    ...nodesOf(root, kinds.blocks).flatMap((block) => block.namedChildren),
    ...nodesOf(root, kinds.cases).flatMap((arm) => arm.namedChildren.filter(isStatement)),
  ]
    .filter((node) => !skipped.includes(node.type) && !kinds.strings.includes(node.firstChild?.type ?? ""))
    .filter((node) => enclosing(node, kinds.functions))
    .map((node) => ({ first: lineOf(node), last: node.endPosition.row + 1, column: node.startPosition.column }))
    .sort((a, b) => a.first - b.first);
}

/** Where lines are only taken away, it is the line after them. */
function changedLines({ before, after }: SourceFile): number[] {
  let line = 1;
  return (diffLines(before, after, { maxEditLength: MOST_EDITS }) ?? []).flatMap(({ added, removed, count }) => {
    const start = line;
    if (!removed) line += count;
    return added || removed ? Array.from({ length: added ? count : 1 }, (_, offset) => start + offset) : [];
  });
}

export async function withProbes(rules: BehaviourRules, sources: readonly SourceFile[]): Promise<Probes> {
  const probes: Probes = { files: new Map(), changed: [] };
  let next = 0;
  for (const source of sources) {
    const { path, after } = source;
    const lines = after.split("\n");
    const statements = ((await readCode(path, after, statementsIn)) ?? [])
      .map((each) => ({ ...each, indent: lines[each.first - 1]?.slice(0, each.column) ?? "" }))
      .filter(({ indent }) => indent.trim() === "")
      .map((each) => ({ ...each, place: next++ }));
    for (const { first, indent, place } of statements)
      lines[first - 1] = `${indent}${rules.probe(place, path)}\n${lines[first - 1]}`;
    for (const line of changedLines(source)) {
      const innermost = statements.findLast(({ first, last }) => first <= line && line <= last);
      if (innermost) probes.changed.push({ place: innermost.place, path, line: innermost.first });
    }
    probes.files.set(path, Buffer.from(lines.join("\n")));
  }
  return probes;
}
