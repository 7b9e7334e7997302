import type { Node } from "web-tree-sitter";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, type Rule, rule, type Translator, translator } from "../../../syntax/translate.js";
import { methodOf, withMeanings } from "./methods.js";

const simpleName = (text: string) => t.name(text.replace(/<.*/s, "").split(".").at(-1) ?? "");

function parametersOf(node: Node): t.Term[] {
  const list = node.childForFieldName("parameters");
  const parameters = list?.type === "identifier" ? [list] : codeIn(list);
  return parameters.map((each) => t.name(fieldText(each, "name") || each.text));
}

const method: Rule = (node, translate) => {
  const annotations = codeIn(codeIn(node).find(({ type }) => type === "modifiers")).map((each) => ({
    name: simpleName(fieldText(each, "name")).value,
    args: translate.children(each.childForFieldName("arguments")),
  }));
  return methodOf(fieldText(node, "name"), annotations, parametersOf(node), translate.field(node, "body"));
};

const argumentsOf = (node: Node, translate: Translator) => translate.children(node.childForFieldName("arguments"));

const tryStatement: Rule = (node, translate) => {
  const clauses = (type: string) => codeIn(node).filter((each) => each.type === type);
  const body = t.steps(translate.field(node, "resources"), translate.field(node, "body"));
  const handlers = clauses("catch_clause").map((each) => translate.field(each, "body"));
  const last = clauses("finally_clause").flatMap(translate.children);
  return t.steps(handlers.length > 0 ? t.term("attempt", [body, t.steps(...handlers)]) : body, ...last);
};

const java = translator({
  "identifier this": rule.name,
  "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": rule.number,
  "string_literal character_literal": rule.text,
  "true false": rule.boolean,
  null_literal: rule.null,
  class_literal: (node) => simpleName(node.text.replace(/\.class$/, "")),
  array_creation_expression: (node, translate) =>
    node.childForFieldName("value") ? translate.field(node, "value") : t.other("array", ...translate.children(node)),
  "array_initializer element_value_array_initializer": rule.sequence,
  element_value_pair: (node, translate) => t.term("named", [translate.field(node, "value")], fieldText(node, "key")),
  "parenthesized_expression expression_statement": rule.inner,
  cast_expression: (node, translate) => translate.field(node, "value"),
  field_access: (node, translate) =>
    fieldText(node, "object") === "this"
      ? translate.field(node, "field")
      : t.member(translate.field(node, "object"), fieldText(node, "field")),
  array_access: (node, translate) => t.term("element", translate.children(node)),
  method_invocation(node, translate) {
    const [owner, name] = [node.childForFieldName("object"), fieldText(node, "name")];
    const callee = owner && owner.type !== "this" ? t.member(translate(owner), name) : t.name(name);
    return t.invoke(callee, ...argumentsOf(node, translate));
  },
  object_creation_expression: (node, translate) =>
    t.invoke(
      simpleName(fieldText(node, "type")),
      ...argumentsOf(node, translate),
      ...codeIn(node).flatMap((each) => (each.type === "class_body" ? [t.closure([], translate(each))] : [])),
    ),
  instanceof_expression: (node, translate) =>
    t.instance(translate.field(node, "left"), simpleName(fieldText(node, "right"))),
  binary_expression: rule.binary,
  unary_expression: rule.unary,
  update_expression: (node, translate) => t.term("changes", translate.children(node)),
  assignment_expression: rule.assign,
  lambda_expression(node, translate) {
    const body = translate.field(node, "body");
    return t.closure(
      parametersOf(node),
      node.childForFieldName("body")?.type === "block" ? body : t.exit("return", body),
    );
  },
  method_declaration: method,
  class_declaration: (node, translate) =>
    t.term("group", [t.text(fieldText(node, "name")), t.closure([], translate.field(node, "body"))]),
  "program block class_body resource_specification": rule.steps,
  "local_variable_declaration field_declaration": (node, translate) =>
    t.steps(...node.childrenForFieldName("declarator").map(translate)),
  "variable_declarator resource": (node, translate) =>
    t.bind(
      translate.field(node, "name"),
      node.childForFieldName("value") ? translate.field(node, "value") : t.term("variable", [t.NULL]),
    ),
  "if_statement ternary_expression": rule.when,
  enhanced_for_statement: (node, translate) =>
    t.term(
      "repeat",
      ["name", "value", "body"].map((field) => translate.field(node, field)),
    ),
  for_statement: (node, translate) =>
    t.steps(translate.field(node, "init"), translate.field(node, "update"), rule.while(node, translate)),
  "while_statement do_statement": rule.while,
  "try_statement try_with_resources_statement": tryStatement,
  assert_statement: (node, translate) => t.claim(rule.inner(node, translate)),
  return_statement: rule.return,
  throw_statement: rule.throw,
  continue_statement: rule.continue,
  break_statement: rule.break,
  "package_declaration import_declaration": rule.nothing,
});

export function translateJava(root: Node): t.Term {
  return withMeanings(java(root), root.text);
}
