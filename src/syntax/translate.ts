// Turns a syntax tree into terms, by a table of rules for one grammar.
import { type Node, Parser } from "web-tree-sitter";
import { lineOf, numberOf, stringOf } from "./nodes.js";
import * as t from "./terms.js";

export interface Translator {
  (node: Node | null | undefined): t.Term;
  field(node: Node, name: string): t.Term;
  /** The named children, without comments. */
  children(node: Node | null | undefined): t.Term[];
}

export type Rule = (node: Node, translate: Translator) => t.Term;

/** Code that is nested deeper is compared as text, so that no file can overflow the stack. */
const MOST_DEPTH = 120;

export function placeOf(node: Node): t.Place {
  return { line: lineOf(node), text: node.text, start: node.startIndex, end: node.endIndex };
}

export function codeIn(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter(({ type }) => !/comment$|^line_continuation$/.test(type)) ?? [];
}

/** Each key of `rules` is a list of node types. Syntax with no rule keeps its type and its parts. */
export function translator(rules: Record<string, Rule>): Translator {
  const byType = t.byName(rules);
  const byDefault: Rule = (node) =>
    node.namedChildCount === 0 ? t.other(node.text) : t.other(node.type, ...translate.children(node));
  let depth = 0;
  const one = (node: Node | null | undefined): t.Term => {
    if (!node) return t.NOTHING;
    if (depth > MOST_DEPTH) return t.other(node.text);
    depth++;
    const made = (byType.get(node.type) ?? byDefault)(node, translate);
    depth--;
    return made.at || (made.args.length === 0 && made.op !== "steps") ? made : { ...made, at: placeOf(node) };
  };
  const translate: Translator = Object.assign(one, {
    field: (node: Node, name: string) => one(node.childForFieldName(name)),
    children: (node: Node | null | undefined) => codeIn(node).map(one),
  });
  return translate;
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };

/** So that one text is one term, whichever quotes it is written in. */
export function unescaped(text: string): string {
  return text.replace(/\\(?:([ntr\n"'`\\])|x([\da-fA-F]{2})|u([\da-fA-F]{4}))/g, (_, mark = "", byte, unit) =>
    mark ? (ESCAPES[mark] ?? mark) : String.fromCharCode(Number.parseInt(byte ?? unit, 16)),
  );
}

/** Rules that most grammars can use as they are. */
export const rule = {
  name: (node) => t.name(node.text),
  number: (node) => (Number.isNaN(numberOf(node)) ? t.other(node.text) : t.number(numberOf(node))),
  text: (node) => t.text(unescaped(stringOf(node))),
  rawText: (node) => t.text(stringOf(node)),
  boolean: (node) => (/^true$/i.test(node.text) ? t.TRUE : t.FALSE),
  null: () => t.NULL,
  nothing: () => t.NOTHING,
  inner: (node, translate) => translate(codeIn(node)[0]),
  steps: (node, translate) => t.term("steps", translate.children(node)),
  sequence: (node, translate) => t.sequence(translate.children(node)),
  record: (node, translate) => t.term("record", translate.children(node)),
  awaited: (node, translate) => t.term("awaited", translate.children(node)),
  return: (node, translate) => t.exit("return", translate.children(node)[0]),
  throw: (node, translate) => t.exit("throw", translate.children(node)[0]),
  continue: () => t.exit("continue"),
  break: () => t.exit("break"),
  invoke: (node, translate) =>
    t.invoke(translate.field(node, "function"), ...translate.children(node.childForFieldName("arguments"))),
  binary: (node, translate) =>
    t.operation(
      node.childForFieldName("operator")?.text ?? "",
      translate.field(node, "left"),
      translate.field(node, "right"),
    ),
  unary(node, translate) {
    const [operator, operand] = [node.firstChild?.text ?? "", translate(codeIn(node).at(-1))];
    if (operator === "!" || operator === "not") return t.not(operand);
    return operator === "-" ? t.other("-", t.number(0), operand) : t.other(operator, operand);
  },
  when: (node, translate) =>
    t.when(
      translate.field(node, "condition"),
      translate.field(node, "consequence"),
      translate.field(node, "alternative"),
    ),
  /** A loop that runs an unknown number of times. */
  while: (node, translate) =>
    t.term("repeat", [t.NOTHING, t.other("while", translate.field(node, "condition")), translate.field(node, "body")]),
  /** `a = b`, where `a` was declared before. */
  assign(node, translate) {
    const [target, value] = [translate.field(node, "left"), translate.field(node, "right")];
    const operator = node.childForFieldName("operator")?.text.slice(0, -1);
    return t.steps(t.term("changes", [target]), t.bind(target, operator ? t.other(operator, target, value) : value));
  },
} satisfies Record<string, Rule>;

/** Reads a piece of code that the grammar left as tokens. Undefined if it is not well formed. */
export function withFragment<T>(beside: Node, code: string, read: (root: Node) => T): T | undefined {
  const parser = new Parser().setLanguage(beside.tree.language);
  const tree = parser.parse("\n".repeat(beside.startPosition.row) + code);
  try {
    return tree && !tree.rootNode.hasError ? read(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
    parser.delete();
  }
}
