import type { Node } from "web-tree-sitter";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, placeOf, type Rule, rule, type Translator, translator } from "../../../syntax/translate.js";
import { meaningOf } from "./assertions.js";
import { argumentsIn, macroDefinition, macroInvocation } from "./macros.js";

const IS_TEST = /^#\[\s*(\w+::)*(test|rstest|test_case|quickcheck)\b/;
const FOR_TESTS = /^#\[\s*cfg\(\s*(all\(.*)?\btest\b/s;

function attributesOf(item: Node): Node[] {
  const above = item.previousNamedSibling;
  if (!above || !/^attribute_item$|comment$/.test(above.type)) return [];
  return [...attributesOf(above), ...(above.type === "attribute_item" ? [above] : [])];
}

const parametersOf = (node: Node, translate: Translator) =>
  translate.children(node.childForFieldName("parameters")).filter(({ op }) => op !== "steps");

function expectingPanic(body: t.Term, attribute: Node, translate: Translator): t.Term {
  const [message] = attribute.descendantsOfType(["string_literal", "raw_string_literal"]);
  return { ...t.throwing(body, message ? [t.contains(t.ERROR, translate(message))] : []), at: placeOf(attribute) };
}

const functionItem: Rule = (node, translate) => {
  const [name, attributes, parameters] = [fieldText(node, "name"), attributesOf(node), parametersOf(node, translate)];
  const body = translate.field(node, "body");
  if (!attributes.some(({ text }) => IS_TEST.test(text))) {
    const owner = node.parent?.parent?.type === "impl_item" && fieldText(node.parent.parent, "type");
    const isAsync = /^[^(]*\basync\b/.test(node.text);
    return t.term(
      "define",
      [t.closure(parameters, t.exit("return", body), isAsync)],
      owner ? `${owner}.${name}` : name,
    );
  }
  const panics = attributes.find(({ text }) => /^#\[\s*should_panic\b/.test(text));
  const code = t.closure([], panics ? expectingPanic(body, panics, translate) : body);
  const text = [...attributes, node].map((each) => each.text).join("\n");
  const test = { ...t.term("test", [t.text(name), code]), at: { ...placeOf(node), text } };
  const rows = attributes
    .filter((each) => /^#\[\s*(case|test_case)\b/.test(each.text))
    .map((each) => ({
      ...t.sequence(argumentsIn(each.descendantsOfType("token_tree")[0], translate)),
      at: placeOf(each),
    }));
  return rows.length > 0 ? t.term("repeat", [t.sequence(parameters), t.sequence(rows), test]) : test;
};

/** The names that a pattern binds stand for parts of the value. */
function matching(value: t.Term, pattern: Node | null, translate: Translator): t.Term {
  const shape = pattern?.text.replace(/\s+|\b(ref |mut )/g, "").replace(/(?<![\w":])[a-z]\w*(?![\w":(])/g, "_") ?? "";
  const inner = /^(Some|Ok)\(/.test(shape)
    ? translate.children(pattern?.type === "match_pattern" ? pattern.namedChild(0) : pattern)[1]
    : undefined;
  return shape === "_"
    ? t.TRUE
    : t.steps(inner ? t.bind(inner, value) : t.NOTHING, t.view("matches", value, t.text(shape)));
}

const matchExpression: Rule = (node, translate) =>
  codeIn(node.childForFieldName("body")).reduceRight((otherwise, arm) => {
    const condition = matching(translate.field(node, "value"), arm.childForFieldName("pattern"), translate);
    return { ...t.when(condition, t.steps(translate.field(arm, "value")), otherwise), at: placeOf(arm) };
  }, t.NOTHING);

/** An item or statement that a `cfg` may leave out runs only on that condition. */
const block: Rule = (node, translate) =>
  t.steps(
    ...codeIn(node).map((each) => {
      const isItem = each.type.endsWith("_item");
      const condition = isItem ? undefined : attributesOf(each).find(({ text }) => /^#\[\s*cfg\(/.test(text));
      return condition ? t.when(t.other(condition.text), translate(each)) : translate(each);
    }),
  );

const rust = translator({
  "identifier self field_identifier type_identifier": rule.name,
  "integer_literal float_literal": rule.number,
  boolean_literal: rule.boolean,
  "string_literal char_literal": rule.text,
  raw_string_literal: rule.rawText,
  "array_expression tuple_expression tuple_pattern slice_pattern": rule.sequence,
  struct_expression: (node, translate) => rule.record(node.childForFieldName("body") ?? node, translate),
  struct_pattern: (node, translate) => t.term("record", translate.children(node).slice(1)),
  field_initializer: (node, translate) =>
    t.term("entry", [t.text(fieldText(node, "field")), translate.field(node, "value")]),
  "shorthand_field_initializer field_pattern": ({ text }) => t.term("entry", [t.text(text), t.name(text)]),
  "parenthesized_expression expression_statement else_clause type_cast_expression generic_function": rule.inner,
  "unsafe_block async_block": rule.inner,
  "reference_pattern ref_pattern mut_pattern": (node, translate) => translate(codeIn(node).at(-1)),
  reference_expression(node, translate) {
    const value = translate.field(node, "value");
    return node.text.startsWith("&mut ") ? t.steps(t.term("changes", [value]), value) : value;
  },
  parameter: (node, translate) => translate.field(node, "pattern"),
  scoped_identifier: (node, translate) =>
    t.member(t.name(fieldText(node, "path")), translate.field(node, "name").value),
  field_expression: (node, translate) => t.member(translate.field(node, "value"), fieldText(node, "field")),
  index_expression: (node, translate) => t.term("element", translate.children(node)),
  try_expression: (node, translate) => t.invoke(t.member(rule.inner(node, translate), "unwrap")),
  call_expression: rule.invoke,
  macro_invocation: macroInvocation,
  macro_definition: macroDefinition,
  await_expression: rule.awaited,
  binary_expression: rule.binary,
  unary_expression: (node, translate) => (node.text.startsWith("*") ? rule.inner : rule.unary)(node, translate),
  closure_expression: (node, translate) =>
    t.closure(parametersOf(node, translate), t.exit("return", translate.field(node, "body"))),
  function_item: functionItem,
  mod_item: (node, translate) =>
    t.term("group", [t.text(fieldText(node, "name")), t.closure([], translate.field(node, "body"))]),
  impl_item: (node, translate) => translate.field(node, "body"),
  "source_file block declaration_list": block,
  let_declaration(node, translate) {
    const [pattern, value] = [node.childForFieldName("pattern"), translate.field(node, "value")];
    const otherwise = node.childForFieldName("alternative");
    if (otherwise) return t.when(matching(value, pattern, translate), t.NOTHING, translate(otherwise));
    return t.bind(translate(pattern), value);
  },
  "const_item static_item": (node, translate) => t.bind(translate.field(node, "name"), translate.field(node, "value")),
  "assignment_expression compound_assignment_expr": rule.assign,
  if_expression: rule.when,
  let_condition: (node, translate) =>
    matching(translate.field(node, "value"), node.childForFieldName("pattern"), translate),
  match_expression: matchExpression,
  for_expression: (node, translate) =>
    t.term("repeat", [translate.field(node, "pattern"), translate.field(node, "value"), translate.field(node, "body")]),
  "while_expression loop_expression": rule.while,
  return_expression: rule.return,
  continue_expression: rule.continue,
  break_expression: rule.break,
  "use_declaration attribute_item inner_attribute_item struct_item enum_item type_item self_parameter": rule.nothing,
  "extern_crate_declaration empty_statement": rule.nothing,
});

/** Of a source file, the items that only tests compile. */
function inlineTests(container: Node | null): t.Term[] {
  return codeIn(container).flatMap((item) => {
    if (attributesOf(item).some(({ text }) => FOR_TESTS.test(text) || IS_TEST.test(text))) return [rust(item)];
    if (item.type !== "mod_item") return [];
    const inside = t.steps(...inlineTests(item.childForFieldName("body")));
    return [t.term("group", [t.text(fieldText(item, "name")), t.closure([], inside)])];
  });
}

export function translate(root: Node, isSource: boolean): t.Term {
  const code = isSource ? t.steps(...inlineTests(root)) : rust(root);
  const ownMacros = new Set(root.descendantsOfType("macro_definition").map((each) => `${fieldText(each, "name")}!`));
  return t.rewritten(code, (each) =>
    each.op === "invoke" && ownMacros.has(t.arg(each, 0).value) ? t.asserting(each) : meaningOf(each),
  );
}
