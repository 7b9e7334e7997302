import type { Node } from "web-tree-sitter";
import { nodesOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, placeOf, type Rule, rule, type Translator, translator } from "../../../syntax/translate.js";
import { meaningOf } from "./assertions.js";

const ZERO = t.term("constant", [], "zero");

function closureOf(node: Node, translate: Translator, ...after: t.Term[]): t.Term {
  const parameters = codeIn(node.childForFieldName("parameters")).flatMap((each) => each.childrenForFieldName("name"));
  return t.closure(parameters.map(translate), t.steps(translate.field(node, "body"), ...after));
}

/** An example asserts its output in a comment. */
function outputOf(example: Node): t.Term[] {
  const comments = nodesOf(example, ["comment"]);
  const start = comments.findIndex(({ text }) => /^\/\/\s*(unordered )?output:/i.test(text));
  const first = comments[start];
  if (!first) return [];
  const output = t.text(
    comments
      .slice(start)
      .map(({ text }) => text)
      .join("\n"),
  );
  const printed = /unordered/i.test(first.text) ? t.view("sorted", t.name("output")) : t.name("output");
  return [{ ...t.claim(t.equal(printed, output)), at: placeOf(first) }];
}

const declaration: Rule = (node, translate) => {
  const name = fieldText(node, "name");
  if (name.startsWith("Benchmark")) return t.NOTHING;
  const code = closureOf(node, translate, ...(name.startsWith("Example") ? outputOf(node) : []));
  const isTest = /^(Test|Example|Fuzz)/.test(name) && name !== "TestMain";
  const owner = node.childForFieldName("receiver")?.descendantsOfType("type_identifier")[0];
  return isTest
    ? t.term("test", [t.text(name), code])
    : t.term("define", [code], owner ? `${owner.text}.${name}` : name);
};

/** The definition of a type that the file names, the nearest one above first. */
function resolved(type: Node | null): Node | null {
  if (type?.type === "pointer_type") return resolved(type.namedChild(0));
  if (type?.type !== "type_identifier") return type;
  const specs = nodesOf(type.tree.rootNode, ["type_spec"]).filter((spec) => fieldText(spec, "name") === type.text);
  return (specs.findLast((spec) => spec.startIndex < type.startIndex) ?? specs[0])?.childForFieldName("type") ?? type;
}

/** A struct's fields get their names, so that a table reads the same with or without keys. */
function literalOf(body: Node, type: Node | null, translate: Translator): t.Term {
  const inner = resolved(type?.childForFieldName("element") ?? type?.childForFieldName("value") ?? null);
  const fields =
    type?.type === "struct_type" ? codeIn(type.namedChild(0)).flatMap((each) => each.childrenForFieldName("name")) : [];
  const itemOf = (element: Node | undefined) => {
    const value = codeIn(element)[0];
    return value?.type === "literal_value" ? literalOf(value, inner, translate) : translate(value);
  };
  const items = codeIn(body).map((element, index) => {
    const field = fields[index];
    if (element.type !== "keyed_element")
      return field ? t.term("entry", [t.text(field.text), itemOf(element)]) : itemOf(element);
    const [key = t.NULL, value = t.NULL] = codeIn(element).map(itemOf);
    return t.term("entry", [key.op === "name" && type?.type !== "map_type" ? t.text(key.value) : key, value]);
  });
  const isRecord = fields.length > 0 || items[0]?.op === "entry";
  const leftOut = fields.filter(({ text }) => !items.some((item) => t.arg(item, 0).value === text));
  const zeros = leftOut.map(({ text }) => t.term("entry", [t.text(text), ZERO]));
  return { ...(isRecord ? t.term("record", [...items, ...zeros]) : t.sequence(items)), at: placeOf(body) };
}

const oneOrSeveral = (items: t.Term[]) => (items.length === 1 ? (items[0] ?? t.NULL) : t.sequence(items));

const forStatement: Rule = (node, translate) => {
  const [clause, body] = [codeIn(node).at(-2), translate.field(node, "body")];
  if (clause?.type !== "range_clause") {
    const condition = clause?.type === "for_clause" ? translate.field(clause, "condition") : translate(clause);
    return t.term("repeat", [t.NOTHING, t.other("while", condition), body]);
  }
  const target = t.sequence(translate.children(clause.childForFieldName("left")));
  return t.term("repeat", [target, t.view("entries", translate.field(clause, "right")), body]);
};

const switchStatement: Rule = (node, translate) => {
  const subject = node.childForFieldName("value");
  const arms = node.namedChildren.filter(({ type }) => type.endsWith("_case"));
  const bodyOf = (arm?: Node) => translate(arm?.namedChildren.find(({ type }) => type === "statement_list"));
  const chain = arms
    .filter(({ type }) => type !== "default_case")
    .reduceRight(
      (otherwise, arm) => {
        const listed = arm.childForFieldName("value");
        const values = listed ? translate.children(listed) : [translate(codeIn(arm)[0])];
        const condition = t.or(...values.map((value) => (subject ? t.equal(translate(subject), value) : value)));
        return { ...t.when(condition, bodyOf(arm), otherwise), at: placeOf(arm) };
      },
      bodyOf(arms.find(({ type }) => type === "default_case")),
    );
  return t.steps(translate.field(node, "initializer"), chain);
};

const go = translator({
  "identifier field_identifier": rule.name,
  "int_literal float_literal": rule.number,
  "true false": rule.boolean,
  nil: rule.null,
  "interpreted_string_literal rune_literal": rule.text,
  raw_string_literal: rule.rawText,
  composite_literal: (node, translate) =>
    literalOf(node.childForFieldName("body") ?? node, resolved(node.childForFieldName("type")), translate),
  expression_list: (node, translate) => oneOrSeveral(translate.children(node)),
  "parenthesized_expression expression_statement defer_statement type_assertion_expression": rule.inner,
  go_statement: (node, translate) => t.term("register", [t.closure([], rule.inner(node, translate))]),
  selector_expression: (node, translate) => t.member(translate.field(node, "operand"), fieldText(node, "field")),
  index_expression: (node, translate) => t.term("element", translate.children(node)),
  slice_expression: (node, translate) => t.view("slice", ...translate.children(node)),
  call_expression: rule.invoke,
  binary_expression: rule.binary,
  unary_expression(node, translate) {
    const [operator, operand] = [fieldText(node, "operator"), translate.field(node, "operand")];
    if (operator === "&") return t.steps(t.term("changes", [operand]), operand);
    return operator === "*" ? (operand.op === "steps" ? t.arg(operand, 1) : operand) : rule.unary(node, translate);
  },
  func_literal: (node, translate) => closureOf(node, translate),
  "function_declaration method_declaration": declaration,
  "source_file block statement_list var_declaration var_spec_list const_declaration labeled_statement": rule.steps,
  "var_spec const_spec": (node, translate) =>
    t.bind(
      oneOrSeveral(
        node
          .childrenForFieldName("name")
          .filter(({ isNamed }) => isNamed)
          .map(translate),
      ),
      node.childForFieldName("value") ? translate.field(node, "value") : t.term("variable", [ZERO]),
    ),
  short_var_declaration: (node, translate) => t.bind(translate.field(node, "left"), translate.field(node, "right")),
  assignment_statement: rule.assign,
  "inc_statement dec_statement": (node, translate) => t.term("changes", translate.children(node)),
  if_statement: (node, translate) =>
    t.steps(translate.field(node, "initializer"), { ...rule.when(node, translate), at: placeOf(node) }),
  for_statement: forStatement,
  "expression_switch_statement type_switch_statement select_statement": switchStatement,
  return_statement: rule.return,
  continue_statement: rule.continue,
  break_statement: rule.break,
  "package_clause import_declaration type_declaration": rule.nothing,
});

export function translate(root: Node): t.Term {
  const receivers = nodesOf(root, ["parameter_declaration"])
    .filter((each) => /\b(testing\.(T|TB|F|B)|TestingT)$/.test(fieldText(each, "type")))
    .map((each) => fieldText(each, "name"));
  const testers = new Set(["t", ...receivers]);
  return t.rewritten(go(root), (each) => meaningOf(each, testers));
}
