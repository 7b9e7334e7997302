import type { Node } from "web-tree-sitter";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, type Rule, rule, type Translator, translator } from "../../../syntax/translate.js";
import { type Annotation, methodOf, withMeanings } from "./methods.js";

/** The grammar reads these as names. */
const WORDS = t.byName({
  true: t.TRUE,
  false: t.FALSE,
  null: t.NULL,
  continue: t.exit("continue"),
  break: t.exit("break"),
});
/** How Kotest and Spek declare tests, and groups of them. */
const DECLARES = t.byName<t.Op>({ "test it should": "test", "context describe": "group" });

const child = (node: Node | undefined, type: string) => codeIn(node).find((each) => each.type === type);
const plain = (name: string) => name.replaceAll("`", "");
const simpleName = (text = "") => t.name(text.replace(/^<|>$/g, "").split(".").at(-1) ?? "");

function namesIn(list: Node | undefined): t.Term[] {
  const declared = codeIn(list).filter(({ type }) => /^(parameter|(multi_)?variable_declaration)$/.test(type));
  return declared.map(targetOf);
}

function targetOf(node: Node | undefined): t.Term {
  return node?.type === "multi_variable_declaration"
    ? t.sequence(namesIn(node))
    : t.name(plain(codeIn(node)[0]?.text ?? ""));
}

function annotationsOf(node: Node, translate: Translator): Annotation[] {
  return codeIn(child(node, "modifiers"))
    .filter(({ type }) => type === "annotation")
    .map((each) => ({
      name: /(\w+)(\(|$)/.exec(each.text)?.[1] ?? "",
      args: translate.children(child(child(each, "constructor_invocation"), "value_arguments")),
    }));
}

function callOf(callee: t.Term, args: readonly t.Term[]): t.Term {
  const [title, code] = args;
  const kind = callee.op === "name" && DECLARES.get(callee.value);
  if (kind && title?.op === "text" && code?.op === "closure") return t.term(kind, [title, code]);
  if (callee.op === "text" && title?.op === "closure") return t.term("test", [callee, title]);
  // Assertions are read by position.
  const isInOrder =
    callee.value.startsWith("assert") &&
    args.every(
      (each, index) => each.op !== "named" || each.value === ["expected", "actual"][index] || each.value === "message",
    );
  return t.invoke(callee, ...(isInOrder ? args.map((each) => (each.op === "named" ? t.arg(each, 0) : each)) : args));
}

const call: Rule = (node, translate) => {
  const first = codeIn(node)[0];
  const lambda = child(node, "annotated_lambda");
  // A lambda after the brackets is the last argument of the call before it.
  const head = lambda && first?.type === "call_expression" && !child(node, "value_arguments") ? first : node;
  const [callee, type] = [translate(codeIn(head)[0]), child(head, "type_arguments")];
  const types = type && /^(assert|should)/.test(callee.value) ? [simpleName(type.text)] : [];
  return callOf(callee, [
    ...types,
    ...translate.children(child(head, "value_arguments")),
    ...translate.children(lambda),
  ]);
};

/** The grammar reads `assertThrows<E> { … }` as two comparisons. */
const binary: Rule = (node, translate) => {
  const [left, right] = [node.childForFieldName("left"), node.childForFieldName("right")];
  if (left?.type !== "binary_expression" || right?.type !== "lambda_literal" || fieldText(left, "operator") !== "<")
    return rule.binary(node, translate);
  return t.invoke(translate.field(left, "left"), simpleName(fieldText(left, "right")), translate(right));
};

const kotlin = translator({
  identifier: ({ text }) => WORDS.get(text) ?? t.name(plain(text)),
  "number_literal float_literal": ({ text }) => {
    const value = Number(text.replace(/_|[uUL]+$|(?<=\.\d+)[fF]$/g, ""));
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? t.number(value) : t.other(text);
  },
  "string_literal character_literal": rule.text,
  multiline_string_literal: rule.rawText,
  collection_literal: rule.sequence,
  "parenthesized_expression as_expression": rule.inner,
  value_argument(node, translate) {
    const [first, value] = codeIn(node);
    return value ? t.term("named", [translate(value)], first?.text) : translate(first);
  },
  navigation_expression(node, translate) {
    const [owner, name] = codeIn(node);
    if (/::class(\.java)?$/.test(node.text)) return simpleName(node.text.replace(/::.*/, ""));
    return t.member(translate(owner), plain(name?.text ?? ""));
  },
  index_expression: (node, translate) => t.term("element", translate.children(node)),
  call_expression: call,
  infix_expression(node, translate) {
    const [left, name, right] = codeIn(node);
    return t.invoke(t.member(translate(left), name?.text ?? ""), translate(right));
  },
  binary_expression: binary,
  is_expression(node, translate) {
    const claim = t.instance(translate.field(node, "left"), simpleName(fieldText(node, "right")));
    return node.children.some(({ type }) => type === "!is") ? t.not(claim) : claim;
  },
  in_expression(node, translate) {
    const claim = t.contains(translate.field(node, "right"), translate.field(node, "left"));
    return node.children.some(({ type }) => type === "!in") ? t.not(claim) : claim;
  },
  unary_expression(node, translate) {
    const [operator, operand] = [fieldText(node, "operator"), translate.field(node, "argument")];
    if (operator === "!!") return operand;
    return /^(\+\+|--)$/.test(operator) ? t.term("changes", [operand]) : rule.unary(node, translate);
  },
  assignment: rule.assign,
  lambda_literal(node, translate) {
    const parameters = child(node, "lambda_parameters");
    const body = codeIn(node)
      .slice(parameters ? 1 : 0)
      .map(translate);
    return t.closure(parameters ? namesIn(parameters) : [t.name("it")], t.steps(...body));
  },
  function_declaration(node, translate) {
    const code = codeIn(child(node, "function_body"))[0];
    // `fun a() = runTest { … }` runs its lambda.
    const wrapped = code && /^run(Test|Blocking)\b/.test(code.text) ? translate(code).args.at(-1) : undefined;
    const body =
      wrapped?.op === "closure"
        ? t.arg(wrapped, 1)
        : code?.type === "block"
          ? translate(code)
          : t.exit("return", translate(code));
    const parameters = namesIn(child(node, "function_value_parameters"));
    return methodOf(plain(fieldText(node, "name")), annotationsOf(node, translate), parameters, body);
  },
  "class_declaration object_declaration"(node, translate) {
    // A specification gives its tests to its superclass, in a lambda.
    const given = codeIn(child(node, "delegation_specifiers")).flatMap((each) =>
      each.descendantsOfType("lambda_literal").slice(0, 1),
    );
    const body = t.steps(...given.map((each) => t.arg(translate(each), 1)), translate(child(node, "class_body")));
    return t.term("group", [t.text(plain(fieldText(node, "name"))), t.closure([], body)]);
  },
  "source_file block class_body companion_object anonymous_initializer": rule.steps,
  property_declaration(node, translate) {
    const parts = codeIn(node);
    const at = parts.findIndex(({ type }) => type.endsWith("variable_declaration"));
    return t.bind(targetOf(parts[at]), parts[at + 1] ? translate(parts[at + 1]) : t.term("variable", [t.NULL]));
  },
  if_expression(node, translate) {
    const [condition = t.NULL, then = t.NOTHING, otherwise] = translate.children(node);
    return t.when(condition, then, otherwise);
  },
  when_entry: (node, translate) =>
    t.when(t.other("when", ...translate.children(node).slice(0, -1)), translate(codeIn(node).at(-1))),
  for_statement(node, translate) {
    const [target, collection, body] = codeIn(node).slice(-3);
    return t.term("repeat", [targetOf(target), translate(collection), translate(body)]);
  },
  while_statement: (node, translate) =>
    t.term("repeat", [t.NOTHING, t.other("while", translate.field(node, "condition")), translate(codeIn(node).at(-1))]),
  try_expression(node, translate) {
    const blocksIn = (type: string) =>
      codeIn(node).flatMap((each) => (each.type === type ? [translate(child(each, "block"))] : []));
    const [body, handlers] = [translate(child(node, "block")), blocksIn("catch_block")];
    return t.steps(
      handlers.length > 0 ? t.term("attempt", [body, t.steps(...handlers)]) : body,
      ...blocksIn("finally_block"),
    );
  },
  return_expression: rule.return,
  throw_expression: rule.throw,
  "package_header import": rule.nothing,
});

export function translateKotlin(root: Node): t.Term {
  return withMeanings(kotlin(root), root.text);
}
