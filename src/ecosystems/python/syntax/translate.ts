import type { Node } from "web-tree-sitter";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, placeOf, type Rule, rule, type Translator, translator, unescaped } from "../../../syntax/translate.js";
import { fixtureRows, meaningOf, meaningOfWith, parametrized, raising } from "./assertions.js";

const string: Rule = (node, translate) => {
  const isRaw = /r/i.test(node.firstChild?.text ?? "");
  const parts = node.namedChildren.flatMap((part) => {
    if (part.type === "interpolation") return [translate.field(part, "expression")];
    return part.type === "string_content" ? [t.text(isRaw ? part.text : unescaped(part.text))] : [];
  });
  return t.other("join", ...parts);
};

const comparison: Rule = (node, translate) => {
  const operands = translate.children(node);
  const relations = node.childrenForFieldName("operators").map(({ type }, index) => {
    const [a = t.NULL, b = t.NULL] = operands.slice(index);
    const operator = type.replace(/ ?not ?/, "");
    const relation = operator === "in" ? t.contains(b, a) : t.operation(operator, a, b);
    return operator === type ? relation : t.not(relation);
  });
  return t.and(...relations);
};

const ifStatement: Rule = (node, translate) =>
  [node, ...node.childrenForFieldName("alternative")].reduceRight(
    (otherwise, clause) =>
      clause.type === "else_clause"
        ? translate.field(clause, "body")
        : t.when(translate.field(clause, "condition"), translate.field(clause, "consequence"), otherwise),
    t.NOTHING,
  );

/** `try: f(); fail() except E: …` is the long way to assert that `f` raises. */
function expectedError(node: Node, translate: Translator): t.Term | undefined {
  const [body, handler, otherwise, ...more] = codeIn(node);
  const statements = [body, otherwise?.childForFieldName("body")].flatMap(codeIn);
  const fails = /^(raise AssertionError|assert False|(pytest|self)\.fail)\b/.test(statements.at(-1)?.text ?? "");
  if (!fails || handler?.type !== "except_clause" || more.length > 0 || (otherwise && otherwise.type !== "else_clause"))
    return undefined;
  const caught = codeIn(handler).at(-2);
  const [type, target = t.NOTHING] =
    caught?.type === "as_pattern" ? translate.children(caught) : caught ? [translate(caught)] : [];
  return t.steps(
    raising(t.steps(...statements.slice(0, -1).map(translate)), type, undefined),
    t.bind(target, t.ERROR),
    translate(codeIn(handler).at(-1)),
  );
}

const tryStatement: Rule = (node, translate) => {
  const expected = expectedError(node, translate);
  if (expected) return expected;
  const blocksOf = (type: string) =>
    node.namedChildren.filter((clause) => clause.type === type).map((clause) => translate(codeIn(clause).at(-1)));
  const body = t.steps(translate.field(node, "body"), ...blocksOf("else_clause"));
  const guarded = blocksOf("except_clause").reduce((inner, handler) => t.term("attempt", [inner, handler]), body);
  return t.steps(guarded, ...blocksOf("finally_clause"));
};

const withStatement: Rule = (node, translate) =>
  codeIn(codeIn(node)[0]).reduceRight(
    (body, item) => {
      const value = item.childForFieldName("value");
      const [manager, target] = value?.type === "as_pattern" ? translate.children(value) : [translate(value)];
      return { ...meaningOfWith(manager ?? t.NULL, target ?? t.NOTHING, body), at: placeOf(item) };
    },
    translate.field(node, "body"),
  );

function closureOf(node: Node, translate: Translator, body: t.Term): t.Term {
  const parameters = translate.children(node.childForFieldName("parameters"));
  const own = parameters.filter(({ value }, index) => index > 0 || !/^(self|cls)$/.test(value));
  return t.closure(own, body, node.firstChild?.type === "async");
}

function isLocal(node: Node): boolean {
  return !!node.parent && (node.parent.type === "function_definition" || isLocal(node.parent));
}

const definition: Rule = (whole, translate) => {
  const node = whole.childForFieldName("definition") ?? whole;
  const decorators = whole.namedChildren.filter(({ type }) => type === "decorator").map(translate);
  const [name, body] = [fieldText(node, "name"), translate.field(node, "body")];
  const declared = (op: "test" | "group", code: t.Term) =>
    decorators.reduceRight(parametrized, { ...t.term(op, [t.text(name), code]), at: placeOf(whole) });
  if (node.type === "class_definition") return isLocal(node) ? body : declared("group", t.closure([], body));
  const code = closureOf(node, translate, body);
  const isFixture = decorators.some((each) =>
    /(^|\.)fixture$/.test(t.dottedName(each.op === "invoke" ? t.arg(each, 0) : each)),
  );
  if (name.startsWith("test") && !isLocal(node) && !isFixture) return declared("test", t.closure([], body));
  const isMethod = whole.parent?.parent?.type === "class_definition";
  if (isFixture) return t.steps(...decorators.map(fixtureRows), t.term("register", [code], name));
  if (/^(async)?(set_?up|tear_?down)/i.test(name)) return t.term("register", [code], t.HOOK);
  if (isLocal(node) && (isMethod || decorators.length > 0)) return t.term("register", [code]);
  return t.term("define", [code], name);
};

/** Of two definitions of one name in a module or a class, only the later is collected. */
const block: Rule = (node, translate) => {
  const statements = codeIn(node);
  const names = statements.map((each) => fieldText(each.childForFieldName("definition") ?? each, "name"));
  const isReplaced = (index: number) =>
    /^test/i.test(names[index] ?? "") && names.includes(names[index] ?? "", index + 1);
  return t.steps(...statements.filter((_, index) => !isReplaced(index)).map(translate));
};

const comprehension: Rule = (node, translate) => {
  const [body, ...clauses] = codeIn(node);
  const loops = clauses.reduceRight(
    (inner, clause) =>
      clause.type === "if_clause"
        ? t.when(rule.inner(clause, translate), inner)
        : t.term("repeat", [translate.field(clause, "left"), translate.field(clause, "right"), inner]),
    translate(body),
  );
  return clauses.length === 1 && !/^(set|dictionary)/.test(node.type) ? loops : t.other("comprehension", loops);
};

const named: Rule = (node, translate) => t.term("named", [translate.field(node, "value")], fieldText(node, "name"));

const python = translator({
  identifier: rule.name,
  "integer float": rule.number,
  "true false": rule.boolean,
  none: rule.null,
  string,
  concatenated_string: (node, translate) => t.other("join", ...translate.children(node)),
  "list tuple set expression_list pattern_list tuple_pattern list_pattern": rule.sequence,
  "list_comprehension set_comprehension dictionary_comprehension generator_expression": comprehension,
  dictionary: rule.record,
  pair: (node, translate) => t.term("entry", translate.children(node)),
  "parenthesized_expression expression_statement decorator as_pattern_target typed_parameter": rule.inner,
  attribute: (node, translate) => t.member(translate.field(node, "object"), fieldText(node, "attribute")),
  subscript: (node, translate) => t.term("element", translate.children(node)),
  slice: (node, translate) => t.other(node.text.replace(/[^:]+/g, "_").replace(/ /g, ""), ...translate.children(node)),
  call(node, translate) {
    const given = node.childForFieldName("arguments");
    const args = given?.type === "argument_list" ? translate.children(given) : [translate(given)];
    return t.invoke(translate.field(node, "function"), ...args);
  },
  "keyword_argument default_parameter typed_default_parameter": named,
  await: rule.awaited,
  yield: rule.inner,
  "list_splat dictionary_splat": (node, translate) => t.other("spread", ...translate.children(node)),
  delete_statement: (node) =>
    t.term(
      "changes",
      node
        .descendantsOfType("identifier")
        .slice(0, 1)
        .map(({ text }) => t.name(text)),
    ),
  "binary_operator boolean_operator": rule.binary,
  "unary_operator not_operator": rule.unary,
  comparison_operator: comparison,
  conditional_expression(node, translate) {
    const [then = t.NULL, condition = t.NULL, otherwise] = translate.children(node);
    return t.when(condition, then, otherwise);
  },
  lambda: (node, translate) => closureOf(node, translate, t.exit("return", translate.field(node, "body"))),
  "module block": block,
  assignment: (node, translate) => t.bind(translate.field(node, "left"), translate.field(node, "right")),
  named_expression: (node, translate) => t.bind(translate.field(node, "name"), translate.field(node, "value")),
  augmented_assignment: rule.assign,
  "nonlocal_statement global_statement": (node, translate) => t.term("changes", translate.children(node)),
  assert_statement: (node, translate) => t.claim(rule.inner(node, translate)),
  if_statement: ifStatement,
  case_clause: (node, translate) =>
    t.when(t.other("case", translate(codeIn(node)[0])), translate.field(node, "consequence")),
  for_statement: (node, translate) =>
    t.steps(
      t.term("repeat", [translate.field(node, "left"), translate.field(node, "right"), translate.field(node, "body")]),
      translate(node.childForFieldName("alternative")?.childForFieldName("body")),
    ),
  while_statement: rule.while,
  try_statement: tryStatement,
  with_statement: withStatement,
  return_statement: rule.return,
  raise_statement: (node, translate) =>
    /^raise AssertionError\b/.test(node.text) ? t.FAIL : rule.throw(node, translate),
  continue_statement: rule.continue,
  break_statement: rule.break,
  "function_definition class_definition decorated_definition": definition,
  import_from_statement: (node, translate) => t.steps(...node.descendantsOfType("aliased_import").map(translate)),
  aliased_import: (node, translate) => t.bind(translate.field(node, "alias"), t.name(fieldText(node, "name"))),
  "import_statement future_import_statement pass_statement": rule.nothing,
});

export function translate(root: Node): t.Term {
  const module = python(root);
  const ownNames = t.definedIn(module);
  return t.rewritten(module, (each) => meaningOf(each, ownNames));
}
