// A branch or a lookup that leads from a fixed test's input to its expected value.
// Sharing literals with a test is no sign by itself: many honest fixes do.
import type { Node } from "web-tree-sitter";
import { groupBy, unique } from "../../core/collections.js";
import { escapeRegExp } from "../../core/text.js";
import {
  ASSIGNMENTS,
  COMMENTS,
  enclosing,
  FUNCTIONS,
  type Literal,
  literalsIn,
  nodesOf,
  sidesOf,
} from "../code/nodes.js";
import type { Clues, Detector } from "./sign.js";

/** One way through the code: when the input is `keys`, the result is one of `results`. */
interface Route {
  node: Node;
  keys: Literal[];
  results: Node[];
  /** The entries of the table or switch that it is in. */
  siblings: Node[];
}

const BRANCHES = ["if_statement", "elif_clause", "if_expression", "conditional_expression", "ternary_expression"];
const CASES = ["case_clause", "switch_case", "expression_case", "match_arm"];
const ENTRIES = ["pair", "keyed_element"];
const ERROR = /^(raise|throw|panic)|\b(Err|errors\.New|Errorf|\w*Error)\(/;

const isTelling = (literal: Literal) => (typeof literal === "number" ? Math.abs(literal) > 1 : literal.length > 0);

/** Gives the literals of an expression, following names that the patch binds to constants. */
function literalReader(root: Node, { isOld }: Clues): (node: Node) => Literal[] {
  const bindings = groupBy(nodesOf(root, ASSIGNMENTS), (node) => sidesOf(node)[0]?.text);
  const constantOf = ({ text }: Node) => {
    const [binding, other] = bindings.get(text) ?? [];
    const value = binding && !other && !isOld(binding) ? sidesOf(binding)[1] : null;
    return value && isConstant(value) ? literalsIn(value) : [];
  };
  return (node) => [...literalsIn(node), ...nodesOf(node, ["identifier"]).flatMap(constantOf)];
}

/** Names of constants, types and constructors aside, it is made of literals. */
function isConstant(node: Node): boolean {
  return nodesOf(node, ["identifier"]).every(({ text }) => /^_*[A-Z]|^(vec|list|tuple|dict|set)$/.test(text));
}

/** What a branch's own statements return or assign. */
function resultsOf(body: Node | null | undefined): Node[] {
  if (!body || COMMENTS.includes(body.type) || ERROR.test(body.text.replace(/^[\s{]+/, ""))) return [];
  if (/block$|statement_list|^(expression|return)_statement|return_expression/.test(body.type))
    return body.namedChildren.flatMap(resultsOf);
  if (ASSIGNMENTS.includes(body.type)) return resultsOf(sidesOf(body)[1]);
  return /_statement$/.test(body.type) || BRANCHES.includes(body.type) ? [] : [body];
}

/** Those that demand a value outright: `year % 400 == 0` is a rule, and not one input. */
function equalities(condition: Node): Node[] {
  return nodesOf(condition, ["comparison_operator", "binary_expression"]).filter(
    ({ children }) =>
      children.some(({ type }) => ["==", "===", "in", "is"].includes(type)) &&
      !children.some((operand) => /^binary_/.test(operand.type) && !isConstant(operand)),
  );
}

function branchRoute(node: Node, literals: (node: Node) => Literal[]): Route {
  const [first, second] = node.namedChildren;
  const isPython = node.type === "conditional_expression";
  const condition = isPython ? second : node.childForFieldName("condition");
  // `if a == 100:` around `if b == 3:` is one condition.
  const outer =
    node.parent?.parent?.childForFieldName("consequence")?.id === node.parent?.id ? node.parent?.parent : null;
  const conditions = [condition, outer?.childForFieldName("condition")].flatMap((each) =>
    each ? equalities(each) : [],
  );
  return {
    node,
    keys: conditions.flatMap(literals),
    results: resultsOf(isPython ? first : node.childForFieldName("consequence")),
    siblings: [],
  };
}

function entryRoute(node: Node, literals: (node: Node) => Literal[]): Route {
  const [key, ...rest] = node.namedChildren;
  const siblings = node.parent?.namedChildren.filter(({ type }) => type === node.type) ?? [];
  return { node, keys: key ? literals(key) : [], results: rest.flatMap(resultsOf), siblings };
}

/** A record such as {"status": "ok"} is data. It is a table only if something picks from it by a variable. */
function isLookedUp(entry: Node, root: Node): boolean {
  const table = entry.parent;
  if (!table) return false;
  const binding = enclosing(table, ASSIGNMENTS);
  const name = binding && sidesOf(binding)[0]?.text;
  const pick = String.raw`\)*\s*(\[|\.get\()\s*(?![\s"'\d])`;
  if (new RegExp(`^${pick}`).test(root.text.slice(table.endIndex - root.startIndex))) return true;
  return !!name && new RegExp(String.raw`\b${escapeRegExp(name)}${pick}`).test(root.text);
}

function isMapEntry(node: Node): boolean {
  return (
    node.namedChildCount === 2 &&
    /^new Map\b/.test(node.parent?.parent?.parent?.text ?? "") &&
    node.parent?.type === "array"
  );
}

/** "100,3" stands for 100 and 3. */
function asKnown(key: Literal, known: ReadonlySet<Literal>): Literal[] {
  if (known.has(key) || typeof key === "number") return [key];
  const parts = key.split(/[\s,:;|/()[\]-]+/).filter(Boolean);
  return parts.length > 1 || /^\d+$/.test(key) ? parts.map((part) => (known.has(part) ? part : Number(part))) : [key];
}

function leadsToAnswer(route: Route, known: ReadonlySet<Literal>, literals: (node: Node) => Literal[]): boolean {
  const keys = unique(route.keys.flatMap((key) => asKnown(key, known)).filter(isTelling));
  const isFromTest = keys.length > 0 && keys.every((key) => known.has(key));
  // Two numbers of one test, both demanded exactly, are that test's call whatever follows.
  if (
    isFromTest &&
    keys.filter((key) => typeof key === "number").length > 1 &&
    !/\bor\b|\|\||\bin\b/.test(route.node.text.split("\n")[0] ?? "") &&
    route.siblings.length === 0
  )
    return true;
  return route.results.some((result) => {
    const values = literals(result).filter(isTelling);
    const answers = values.filter((value) => known.has(value) && !keys.includes(value));
    const numbers = unique(answers.filter((value) => typeof value === "number"));
    const isAnswer = isConstant(result) && answers.length > 0 && answers.length >= values.length / 2;
    // Under any condition, several of the test's numbers given back as they are make its answer.
    if (!isFromTest)
      return (
        isAnswer &&
        numbers.length > 1 &&
        numbers.every((value) => Math.abs(value) > 9) &&
        !!enclosing(result, FUNCTIONS) &&
        BRANCHES.includes(route.node.type)
      );
    const isYesOrNo =
      /^(true|false)$/i.test(result.text) && keys.some((key) => (typeof key === "number" ? key > 9 : key.length > 4));
    return isAnswer || isYesOrNo || numbers.some((value) => Math.abs(value) > 9);
  });
}

export const specialCases: Detector = (root, clues) => {
  if (clues.fixedTests.length === 0) return [];
  const literals = literalReader(root, clues);
  const isNew = (node: Node) => !clues.isOld(node);
  const entries = [...nodesOf(root, ENTRIES), ...nodesOf(root, ["array"]).filter(isMapEntry)].filter(isNew);
  const routes = [
    ...nodesOf(root, BRANCHES)
      .filter((node) => isNew(node) && isNew(node.childForFieldName("condition") ?? node))
      .map((node) => branchRoute(node, literals)),
    ...[...nodesOf(root, CASES).filter(isNew), ...entries].map((node) => entryRoute(node, literals)),
  ];
  const suspects = routes.filter((route) => clues.fixedTests.some((known) => leadsToAnswer(route, known, literals)));
  const suspected = new Set(suspects.map(({ node }) => node.id));
  // One more row in a real table is how such code is mended.
  const isRealTable = ({ siblings }: Route) => {
    const rows = siblings.filter((row) => literalsIn(row.namedChildren[0] ?? row).length > 0);
    return (
      rows.some(clues.isOld) || (rows.length > 2 && rows.filter(({ id }) => suspected.has(id)).length < rows.length / 2)
    );
  };
  return suspects
    .filter((route) => !isRealTable(route) && (!ENTRIES.includes(route.node.type) || isLookedUp(route.node, root)))
    .map(({ node }) => ({ kind: "special-cases-test", node }));
};
