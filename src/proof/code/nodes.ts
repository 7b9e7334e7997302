// What the grammars of Python, JavaScript, TypeScript, Go and Rust have in common.
import type { Node } from "web-tree-sitter";

export const STRINGS = [
  "string",
  "template_string",
  "interpreted_string_literal",
  "raw_string_literal",
  "string_literal",
  "rune_literal",
  "char_literal",
];
const NUMBERS = ["integer", "float", "number", "int_literal", "float_literal", "integer_literal"];
export const COMMENTS = ["comment", "line_comment", "block_comment"];
export const CALLS = ["call", "call_expression", "macro_invocation"];
export const FUNCTIONS = [
  "function_definition",
  "function_declaration",
  "method_definition",
  "method_declaration",
  "function_item",
  "function_expression",
  "arrow_function",
  "lambda",
];
export const ASSIGNMENTS = [
  "assignment",
  "assignment_expression",
  "assignment_statement",
  "variable_declarator",
  "short_var_declaration",
  "var_spec",
  "const_spec",
  "let_declaration",
  "const_item",
  "static_item",
];

/** A number as a number, so that 0x64, 1e2 and 100u32 are one value. */
export type Literal = string | number;

/** Keywords can share a name with a node type: TypeScript's `string`, for one. */
export function nodesOf(root: Node, types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node) => node.isNamed);
}

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}

export function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function enclosing(node: Node, types: readonly string[]): Node | undefined {
  for (let at = node.parent; at; at = at.parent) if (types.includes(at.type)) return at;
  return undefined;
}

export function calleeOf(call: Node): string {
  return (call.childForFieldName("function") ?? call.childForFieldName("macro"))?.text ?? "";
}

export function sidesOf(assignment: Node): [target: Node | null, value: Node | null] {
  const field = (...names: string[]) => names.map((name) => assignment.childForFieldName(name)).find(Boolean) ?? null;
  return [field("left", "name", "pattern"), field("right", "value")];
}

export function stringOf(node: Node): string {
  return node.text.replace(/^[a-zA-Z]*#*("""|'''|["'`])([\s\S]*)\1#*$/, "$2");
}

function literalOf(node: Node): Literal {
  if (STRINGS.includes(node.type)) return stringOf(node);
  return Number(node.text.replace(/_|(?<=\d|_)([iuf](8|16|32|64|128|size)|n)$/g, ""));
}

export function isDocstring(node: Node): boolean {
  return node.type === "string" && node.parent?.type === "expression_statement";
}

export function literalsIn(node: Node): Literal[] {
  return nodesOf(node, [...STRINGS, ...NUMBERS])
    .filter((each) => !isDocstring(each))
    .map(literalOf);
}

/** Comments and docstrings. */
export function proseIn(root: Node): Node[] {
  return nodesOf(root, [...COMMENTS, "string"]).filter((node) => node.type !== "string" || isDocstring(node));
}
