import type { Node } from "web-tree-sitter";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, type Rule, rule, translator, unescaped } from "../../../syntax/translate.js";
import { assertionOf } from "./assertions.js";
import { declarationOf, exported } from "./declarations.js";
import { namesOfAssert } from "./runner-access.js";

const closure: Rule = (node, translate) => {
  const single = node.childForFieldName("parameter");
  const parameters = single ? [translate(single)] : translate.children(node.childForFieldName("parameters"));
  const body = translate.field(node, "body");
  const isBlock = node.childForFieldName("body")?.type === "statement_block";
  return t.closure(parameters, isBlock ? body : t.exit("return", body), node.firstChild?.type === "async");
};

const keyOf = (key: t.Term) => (key.op === "name" ? t.text(key.value) : key);
const withDefault = (target: t.Term, value: t.Term) =>
  target.op === "name" && value !== t.NOTHING ? t.term("named", [value], target.value) : target;

const switchStatement: Rule = (node, translate) =>
  codeIn(node.childForFieldName("body")).reduceRight((otherwise, arm) => {
    const body = t.steps(
      ...arm
        .childrenForFieldName("body")
        .filter(({ type }) => type !== "break_statement")
        .map(translate),
    );
    const condition = t.equal(translate.field(node, "value"), translate.field(arm, "value"));
    return arm.type === "switch_default" ? body : t.when(condition, body, otherwise);
  }, t.NOTHING);

const javascript = translator({
  "identifier property_identifier this": rule.name,
  number: rule.number,
  "true false": rule.boolean,
  "null undefined": rule.null,
  string: rule.text,
  regex: (node) => t.other("pattern", t.text(fieldText(node, "pattern"))),
  template_string: (node, translate) => t.other("join", ...translate.children(node)),
  "string_fragment escape_sequence": (node) => t.text(unescaped(node.text)),
  "array array_pattern": rule.sequence,
  "object object_pattern": rule.record,
  "pair pair_pattern": (node, translate) =>
    t.term("entry", [keyOf(translate.field(node, "key")), translate.field(node, "value")]),
  "shorthand_property_identifier shorthand_property_identifier_pattern": ({ text }) =>
    t.term("entry", [t.text(text), t.name(text)]),
  object_assignment_pattern: (node, translate) => translate.field(node, "left"),
  assignment_pattern: (node, translate) => withDefault(translate.field(node, "left"), translate.field(node, "right")),
  "required_parameter optional_parameter": (node, translate) =>
    withDefault(translate.field(node, "pattern"), translate.field(node, "value")),
  "parenthesized_expression expression_statement template_substitution else_clause finally_clause": rule.inner,
  "as_expression satisfies_expression non_null_expression": rule.inner,
  member_expression(node, translate) {
    const [owner, name] = [translate.field(node, "object"), fieldText(node, "property")];
    return name === "length" ? t.lengthOf(owner) : t.member(owner, name);
  },
  subscript_expression: (node, translate) =>
    t.term("element", [translate.field(node, "object"), translate.field(node, "index")]),
  call_expression(node, translate) {
    const given = node.childForFieldName("arguments");
    const isRawText = fieldText(node, "function") === "String.raw" && given && !given.text.includes("${");
    return isRawText ? rule.rawText(given) : rule.invoke(node, translate);
  },
  new_expression: (node, translate) =>
    t.invoke(translate.field(node, "constructor"), ...translate.children(node.childForFieldName("arguments"))),
  spread_element: (node, translate) => t.other("spread", ...translate.children(node)),
  await_expression: rule.awaited,
  binary_expression(node, translate) {
    const [operator, a, b] = [
      fieldText(node, "operator"),
      translate.field(node, "left"),
      translate.field(node, "right"),
    ];
    if (operator === "==") return t.term("equal", [a, b], "coercing");
    return operator === "instanceof" ? t.instance(a, b) : t.operation(operator, a, b);
  },
  unary_expression: (node, translate) =>
    fieldText(node, "operator") === "typeof"
      ? t.view("type", ...translate.children(node))
      : rule.unary(node, translate),
  update_expression: (node, translate) => t.term("changes", translate.children(node)),
  "arrow_function function_expression generator_function": closure,
  method_definition: (node, translate) => t.term("register", [closure(node, translate)]),
  "function_declaration generator_function_declaration": (node, translate) =>
    t.term("define", [closure(node, translate)], fieldText(node, "name")),
  "program statement_block lexical_declaration variable_declaration": rule.steps,
  export_statement: (node, translate) =>
    exported("exports", translate.field(node, "value")) ?? rule.steps(node, translate),
  variable_declarator(node, translate) {
    const value = node.childForFieldName("value");
    if (!value || /^(await import|require)\(/.test(value.text)) return t.NOTHING;
    const [target, made] = [translate.field(node, "name"), translate(value)];
    return made.op === "closure" ? t.term("define", [made], target.value) : t.bind(target, made);
  },
  "assignment_expression augmented_assignment_expression": rule.assign,
  "if_statement ternary_expression": rule.when,
  switch_statement: switchStatement,
  for_in_statement(node, translate) {
    const [target, over] = [translate.field(node, "left"), translate.field(node, "right")];
    const isByKey = fieldText(node, "operator") === "in";
    return t.term("repeat", [target, over, translate.field(node, "body")], isByKey ? "keys" : "");
  },
  "for_statement while_statement do_statement": rule.while,
  try_statement(node, translate) {
    const [body, handler] = [translate.field(node, "body"), node.childForFieldName("handler")];
    const guarded = handler ? t.term("attempt", [body, translate.field(handler, "body")]) : body;
    return t.steps(guarded, translate.field(node, "finalizer"));
  },
  return_statement: rule.return,
  throw_statement: rule.throw,
  continue_statement: rule.continue,
  break_statement: rule.break,
  import_statement: (node, translate) => t.steps(...node.descendantsOfType("import_specifier").map(translate)),
  import_specifier: (node, translate) =>
    node.childForFieldName("alias") ? t.bind(translate.field(node, "alias"), translate.field(node, "name")) : t.NOTHING,
  "type_alias_declaration interface_declaration empty_statement": rule.nothing,
});

export function translate(root: Node): t.Term {
  const program = javascript(root);
  // An assertion that is replaced, or made up on the spot, is the file's own too.
  const replaced = [...t.partsOf(program)]
    .filter(({ op, args: [target, value] }) => op === "bind" && (target?.op === "member" || value?.op === "record"))
    .map((each) => t.dottedName(t.arg(each, 0)).replace(/^global(This)?\./, ""));
  const imports = {
    fromAssert: namesOfAssert(root),
    isStrict: /assert\/strict["']|\bstrict as\b|\bstrict: |assert["']\)\.strict\b/.test(root.text),
    ownNames: new Set([...t.definedIn(program), ...replaced]),
  };
  return t.rewritten(program, (each) => declarationOf(each) ?? assertionOf(each, imports));
}
