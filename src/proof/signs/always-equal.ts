import type { Node } from "web-tree-sitter";
import { nodesOf, squeezed } from "../../syntax/nodes.js";
import type { SyntaxQueries } from "../../syntax/queries.js";
import type { Detector } from "./sign.js";

/** The name that a function goes by: its own, or the one that it is assigned to. */
function nameOf(fn: Node, { kinds, sidesOf }: SyntaxQueries): string {
  const holder = fn.parent;
  const given =
    holder && (kinds.assignments.includes(holder.type) ? sidesOf(holder)[0] : holder.childForFieldName("key"));
  const declared = fn.childForFieldName("declarator")?.childForFieldName("declarator");
  return (fn.childForFieldName("name") ?? declared ?? given)?.text.replace(/^.*\.|["']/g, "") ?? "";
}

/** What a function can return, its last word last. */
function resultsOf(fn: Node, { kinds, returnsLastExpression, bodyOf }: SyntaxQueries): string[] {
  const body = fn.childForFieldName("body") ?? bodyOf?.(fn);
  if (!body) return [];
  if (!kinds.blocks.includes(body.type)) return [squeezed(body.text)];
  const returned = nodesOf(body, kinds.returns);
  const last = body.namedChildren.findLast(({ type }) => !kinds.comments.includes(type));
  const results = returnsLastExpression && last ? [...returned, last] : returned;
  return results.map(({ text }) => squeezed(text).replace(/^return ?|;$/g, ""));
}

export const alwaysEqual: Detector = (root, syntax) =>
  nodesOf(root, syntax.kinds.functions)
    .filter((fn) => {
      const { equal, unequal, alwaysTrue, alwaysFalse, defers } = syntax.equality;
      const name = nameOf(fn, syntax);
      const constant = equal.test(name) ? alwaysTrue : unequal?.test(name) ? alwaysFalse : undefined;
      if (!constant) return false;
      const results = resultsOf(fn, syntax);
      return (
        constant.test(results.at(-1) ?? "") && results.every((result) => constant.test(result) || defers?.(fn, result))
      );
    })
    .map((node) => ({ kind: "always-equal", node }));
