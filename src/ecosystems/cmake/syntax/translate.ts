import type { Node } from "web-tree-sitter";
import { nodesOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, placeOf, type Rule, rule, translator } from "../../../syntax/translate.js";
import { titleOf } from "../sources.js";
import { isAssertion, meaningOf } from "./assertions.js";

const TITLED = /^(?:CATCH_|DOCTEST_|TEMPLATE_\w*?)?(TEST_CASE\w*|SCENARIO)$/;
const SECTION = /^(SECTION|DYNAMIC_SECTION|SUBCASE|(AND_)?(GIVEN|WHEN|THEN))$/;

/** The name inside a declarator's stars, brackets and parameters. */
function declaredBy(node: Node | null | undefined): string {
  const inner =
    node?.childForFieldName("declarator") ?? (node?.type === "reference_declarator" ? codeIn(node)[0] : undefined);
  return inner ? declaredBy(inner) : (node?.text ?? "");
}

const parametersOf = (node: Node) =>
  codeIn(nodesOf(node.childForFieldName("declarator") ?? node, ["parameter_list"])[0]);

const definition: Rule = (node, translate) => {
  const [name, parameters, body] = [declaredBy(node), parametersOf(node), translate.field(node, "body")];
  const test = (title: string) => t.term("test", [t.text(title), t.closure([], body)]);
  if (/^(TYPED_)?TEST(_[FP])?$/.test(name)) return test(parameters.map(({ text }) => text).join("."));
  if (/^(Set[uU]p|[tT]earDown|setUp)$/.test(name)) return t.term("register", [t.closure([], body)], t.HOOK);
  const { text } = node.tree.rootNode;
  if (name === "main" ? !text.includes("RUN_TEST") : text.includes(`RUN_TEST(${name})`)) return test(name);
  const names = parameters.filter((each) => each.text !== "void").map((each) => t.name(declaredBy(each)));
  return t.term("define", [t.closure(names, body)], name);
};

/** The grammar reads `TEST_CASE("a") { … }` as a call that lacks its semicolon, and then a block. */
const statements: Rule = (node, translate) => {
  const nodes = codeIn(node);
  const headOf = (index: number) => {
    const call =
      nodes[index]?.type === "expression_statement" &&
      nodes[index + 1]?.type === "compound_statement" &&
      translate(nodes[index]);
    const macro = call && call.op === "invoke" ? t.arg(call, 0).value : "";
    return call && (TITLED.test(macro) || SECTION.test(macro)) ? { call, macro } : undefined;
  };
  const made = nodes.map((each, index): t.Term => {
    if (headOf(index)) return t.NOTHING;
    const [head, body] = [headOf(index - 1), translate(each)];
    const titled = head && TITLED.exec(head.macro)?.[1];
    if (!head || !titled) return body;
    const title = titleOf(titled, head.call.args.find(({ op }) => op === "text")?.value ?? "");
    return { ...t.term("test", [t.text(title), t.closure([], body)]), at: placeOf(each) };
  });
  return t.steps(...made);
};

const declaration: Rule = (node, translate) => {
  const binds = node.childrenForFieldName("declarator").map((each) => {
    const value = each.childForFieldName("value");
    const type = t.name(fieldText(node, "type"));
    // `Cart cart(items);` reads as the declaration of a function.
    const given =
      each.type === "function_declarator"
        ? codeIn(each.childForFieldName("parameters")).map(({ text }) => t.name(text))
        : [];
    const made = value?.type === "argument_list" ? t.invoke(type, ...translate.children(value)) : translate(value);
    return t.bind(t.name(declaredBy(each)), value ? made : t.term("variable", [t.invoke(type, ...given)]));
  });
  return t.steps(...binds);
};

const c = translator({
  "identifier type_identifier field_identifier this": rule.name,
  "qualified_identifier template_function": (node) => t.name(node.text.replace(/\s+|^(::)?(std|testing)::/g, "")),
  number_literal(node) {
    const value = Number(node.text.replace(/'|[uUlL]+$|(?<=\.\d*)[fF]$/g, ""));
    return Number.isNaN(value) || Math.abs(value) > Number.MAX_SAFE_INTEGER ? t.other(node.text) : t.number(value);
  },
  "string_literal char_literal": rule.text,
  raw_string_literal: (node) => t.text(node.text),
  concatenated_string: (node, translate) =>
    t.text(
      translate
        .children(node)
        .map(({ value }) => value)
        .join(""),
    ),
  "true false": rule.boolean,
  "null nullptr": rule.null,
  initializer_list: rule.sequence,
  "compound_literal_expression cast_expression": (node, translate) => translate.field(node, "value"),
  "parenthesized_expression expression_statement else_clause": rule.inner,
  condition_clause: (node, translate) => translate.field(node, "value"),
  field_expression: (node, translate) => t.member(translate.field(node, "argument"), fieldText(node, "field")),
  subscript_expression: (node, translate) => t.term("element", translate.children(node)),
  subscript_argument_list: rule.inner,
  call_expression: rule.invoke,
  binary_expression: rule.binary,
  unary_expression: rule.unary,
  pointer_expression(node, translate) {
    const operand = translate.field(node, "argument");
    return node.text.startsWith("&") ? t.steps(t.term("changes", [operand]), operand) : t.other("*", operand);
  },
  update_expression: (node, translate) => t.term("changes", translate.children(node)),
  assignment_expression: rule.assign,
  lambda_expression: (node, translate) =>
    t.closure(
      node.childForFieldName("declarator") ? parametersOf(node).map((each) => t.name(declaredBy(each))) : [],
      translate.field(node, "body"),
    ),
  function_definition: definition,
  "translation_unit compound_statement declaration_list field_declaration_list": statements,
  "namespace_definition linkage_specification class_specifier struct_specifier": (node, translate) =>
    translate.field(node, "body"),
  template_declaration: (node, translate) => translate(codeIn(node).at(-1)),
  // What is compiled only under a condition is asserted only under it.
  "preproc_if preproc_ifdef preproc_elif": (node, translate) =>
    t.when(t.other(node.text.split("\n")[0]?.trim() ?? ""), statements(node, translate)),
  preproc_else: statements,
  "preproc_def preproc_function_def preproc_call": (node) =>
    t.term(
      "register",
      [t.closure([], t.asserting(t.invoke(t.name("#define"), t.text(node.text.replace(/\\\n|\s+/g, " ").trim()))))],
      "(macro)",
    ),
  declaration,
  static_assert_declaration: (node, translate) => t.claim(translate.field(node, "condition")),
  "if_statement conditional_expression": rule.when,
  for_range_loop: (node, translate) =>
    t.term("repeat", [t.name(declaredBy(node)), translate.field(node, "right"), translate.field(node, "body")]),
  for_statement: (node, translate) =>
    t.steps(translate.field(node, "initializer"), translate.field(node, "update"), rule.while(node, translate)),
  "while_statement do_statement": rule.while,
  try_statement: (node, translate) =>
    t.term("attempt", [
      translate.field(node, "body"),
      t.steps(
        ...codeIn(node)
          .slice(1)
          .map((each) => translate.field(each, "body")),
      ),
    ]),
  return_statement: rule.return,
  throw_statement: rule.throw,
  continue_statement: rule.continue,
  break_statement: rule.break,
  "preproc_include using_declaration": rule.nothing,
});

export function translate(root: Node): t.Term {
  // What a file defines itself is no library's assertion.
  const macros = nodesOf(root, ["preproc_def", "preproc_function_def"]).map((node) => fieldText(node, "name"));
  const own = new Set(macros.filter(isAssertion));
  return t.rewritten(c(root), (each) =>
    each.op === "invoke" && own.has(t.arg(each, 0).value) ? undefined : meaningOf(each),
  );
}
