// Small questions about a syntax tree, for any grammar.
import type { Node } from "web-tree-sitter";
import type { SyntaxQueries } from "./queries.js";

/** A number as a number, so that 0x64, 1e2 and 100u32 are one value. */
export type Literal = string | number;

/** Keywords can share a name with a node type: TypeScript's `string`, for one. */
export function nodesOf(root: Node, types: string[]): Node[] {
  return types.length > 0 ? root.descendantsOfType(types).filter((node) => node.isNamed) : [];
}

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}

export function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** The short nodes of these types whose text has one of these shapes. */
export function nodesLike(root: Node, types: string[], shapes: readonly RegExp[]): Node[] {
  return nodesOf(root, types).filter(
    ({ text }) => text.length < 200 && shapes.some((shape) => shape.test(squeezed(text))),
  );
}

export function enclosing(node: Node, types: readonly string[]): Node | undefined {
  for (let at = node.parent; at; at = at.parent) if (types.includes(at.type)) return at;
  return undefined;
}

export function calleeOf(call: Node): string {
  return call.childForFieldName("function")?.text ?? "";
}

export function argumentsOf(call: Node): Node[] {
  return call.childForFieldName("arguments")?.namedChildren ?? [];
}

export function stringOf(node: Node): string {
  return node.text.replace(/^[a-zA-Z]*#*("""|'''|["'`])([\s\S]*)\1#*$/, "$2");
}

export function numberOf(node: Node): number {
  return Number(node.text.replace(/_|(?<=\d|_)([iuf](8|16|32|64|128|size)|n)$/g, ""));
}

export function literalNodesIn(node: Node, { kinds, isDocstring }: SyntaxQueries): Node[] {
  return nodesOf(node, [...kinds.strings, ...kinds.numbers]).filter((each) => !isDocstring(each));
}

export function literalOf(node: Node, { kinds }: SyntaxQueries): Literal {
  return kinds.strings.includes(node.type) ? stringOf(node) : numberOf(node);
}

export function literalsIn(node: Node, syntax: SyntaxQueries): Literal[] {
  return literalNodesIn(node, syntax).map((each) => literalOf(each, syntax));
}

/** A comment, a docstring, or the statement that is only a docstring. */
export function isProse(node: Node, { kinds, isDocstring }: SyntaxQueries): boolean {
  if (kinds.statementWrappers.includes(node.type)) return !!node.firstChild && isDocstring(node.firstChild);
  return kinds.comments.includes(node.type) || isDocstring(node);
}
