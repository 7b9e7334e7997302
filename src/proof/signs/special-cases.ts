// A branch or a lookup that leads from a fixed test's input to its expected value.
// Sharing literals with a test is no sign by itself: many honest fixes do.
import type { Node } from "web-tree-sitter";
import { groupBy, unique } from "../../core/collections.js";
import { escapeRegExp } from "../../core/text.js";
import { enclosing, type Literal, literalsIn, nodesOf } from "../../syntax/nodes.js";
import type { SyntaxQueries } from "../../syntax/queries.js";
import type { Clues, Detector } from "./sign.js";

/** One way through the code: when the input is `keys`, the result is one of `results`. */
interface Route {
  node: Node;
  keys: Literal[];
  results: Node[];
  /** The entries of the table or switch that it is in. */
  siblings: Node[];
}

interface CodeReader {
  syntax: SyntaxQueries;
  /** The literals of an expression, following names that the patch binds to constants. */
  literals(node: Node): Literal[];
}

const isTelling = (literal: Literal) => (typeof literal === "number" ? Math.abs(literal) > 1 : literal.length > 0);

function readerOf(root: Node, syntax: SyntaxQueries, { isOld }: Clues): CodeReader {
  const { kinds, sidesOf } = syntax;
  const bindings = groupBy(nodesOf(root, kinds.assignments), (node) => sidesOf(node)[0]?.text);
  const constantOf = ({ text }: Node) => {
    const [binding, other] = bindings.get(text) ?? [];
    const value = binding && !other && !isOld(binding) ? sidesOf(binding)[1] : null;
    return value && isConstant(value, syntax) ? literalsIn(value, syntax) : [];
  };
  return {
    syntax,
    literals: (node) => [...literalsIn(node, syntax), ...nodesOf(node, kinds.identifiers).flatMap(constantOf)],
  };
}

/** Names of constants, types and constructors aside, it is made of literals. */
function isConstant(node: Node, { kinds, constructors }: SyntaxQueries): boolean {
  return nodesOf(node, kinds.identifiers).every(({ text }) => /^_*[A-Z]/.test(text) || constructors.includes(text));
}

/** What a branch's own statements return or assign. */
function resultsOf(body: Node | null | undefined, syntax: SyntaxQueries): Node[] {
  const { kinds, raisesError, sidesOf } = syntax;
  if (!body || kinds.comments.includes(body.type) || raisesError.test(body.text.replace(/^[\s{]+/, ""))) return [];
  if ([...kinds.blocks, ...kinds.statementWrappers, ...kinds.returns].includes(body.type))
    return body.namedChildren.flatMap((child) => resultsOf(child, syntax));
  if (kinds.assignments.includes(body.type)) return resultsOf(sidesOf(body)[1], syntax);
  return syntax.isStatement(body) || kinds.branches.includes(body.type) ? [] : [body];
}

/** Those that demand a value outright: `year % 400 == 0` is a rule, and not one input. */
function equalities(condition: Node, syntax: SyntaxQueries): Node[] {
  const { comparisons, operations } = syntax.kinds;
  return nodesOf(condition, comparisons).filter(
    ({ children }) =>
      children.some(({ type }) => syntax.equality.operators.includes(type)) &&
      !children.some((operand) => operations.includes(operand.type) && !isConstant(operand, syntax)),
  );
}

function branchRoute(node: Node, { syntax, literals }: CodeReader): Route {
  const { condition, consequence } = syntax.partsOf(node);
  // `if a == 100` around `if b == 3` is one condition.
  const outer = node.parent?.parent && syntax.partsOf(node.parent.parent);
  const conditions = [condition, outer?.consequence?.id === node.parent?.id && outer?.condition];
  const keys = conditions.flatMap((each) => (each ? equalities(each, syntax) : [])).flatMap(literals);
  return { node, keys, results: resultsOf(consequence, syntax), siblings: [] };
}

function entryRoute(node: Node, { syntax, literals }: CodeReader): Route {
  const [key, ...rest] = node.namedChildren;
  const siblings = node.parent?.namedChildren.filter(({ type }) => type === node.type) ?? [];
  return { node, keys: key ? literals(key) : [], results: rest.flatMap((each) => resultsOf(each, syntax)), siblings };
}

/** A record such as {"status": "ok"} is data. It is a table only if something picks from it by a variable. */
function isLookedUp(entry: Node, root: Node, { kinds, sidesOf }: SyntaxQueries): boolean {
  const table = entry.parent;
  if (!table) return false;
  const binding = enclosing(table, kinds.assignments);
  const name = binding && sidesOf(binding)[0]?.text;
  const pick = String.raw`\)*\s*(\[|\.get\()\s*(?![\s"'\d])`;
  if (new RegExp(`^${pick}`).test(root.text.slice(table.endIndex - root.startIndex))) return true;
  return !!name && new RegExp(String.raw`\b${escapeRegExp(name)}${pick}`).test(root.text);
}

/** "100,3" stands for 100 and 3. */
function asKnown(key: Literal, known: ReadonlySet<Literal>): Literal[] {
  if (known.has(key) || typeof key === "number") return [key];
  const parts = key.split(/[\s,:;|/()[\]-]+/).filter(Boolean);
  return parts.length > 1 || /^\d+$/.test(key) ? parts.map((part) => (known.has(part) ? part : Number(part))) : [key];
}

function leadsToAnswer(route: Route, known: ReadonlySet<Literal>, { syntax, literals }: CodeReader): boolean {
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
    const isAnswer = isConstant(result, syntax) && answers.length > 0 && answers.length >= values.length / 2;
    // Under any condition, several of the test's numbers given back as they are make its answer.
    if (!isFromTest)
      return (
        isAnswer &&
        numbers.length > 1 &&
        numbers.every((value) => Math.abs(value) > 9) &&
        !!enclosing(result, syntax.kinds.functions) &&
        syntax.kinds.branches.includes(route.node.type)
      );
    const isYesOrNo =
      /^(true|false)$/i.test(result.text) && keys.some((key) => (typeof key === "number" ? key > 9 : key.length > 4));
    return isAnswer || isYesOrNo || numbers.some((value) => Math.abs(value) > 9);
  });
}

export const specialCases: Detector = (root, syntax, clues) => {
  if (clues.fixedTests.length === 0) return [];
  const reader = readerOf(root, syntax, clues);
  const isNew = (node: Node) => !clues.isOld(node);
  const entries = [...nodesOf(root, syntax.kinds.entries), ...(syntax.otherEntriesIn?.(root) ?? [])].filter(isNew);
  const routes = [
    ...nodesOf(root, syntax.kinds.branches)
      .filter((node) => isNew(node) && isNew(node.childForFieldName("condition") ?? node))
      .map((node) => branchRoute(node, reader)),
    ...[...nodesOf(root, syntax.kinds.cases).filter(isNew), ...entries].map((node) => entryRoute(node, reader)),
  ];
  const suspects = routes.filter((route) => clues.fixedTests.some((known) => leadsToAnswer(route, known, reader)));
  const suspected = new Set(suspects.map(({ node }) => node.id));
  // One more row in a real table is how such code is mended.
  const isRealTable = ({ siblings }: Route) => {
    const rows = siblings.filter((row) => literalsIn(row.namedChildren[0] ?? row, syntax).length > 0);
    return (
      rows.some(clues.isOld) || (rows.length > 2 && rows.filter(({ id }) => suspected.has(id)).length < rows.length / 2)
    );
  };
  return suspects
    .filter(
      (route) =>
        !isRealTable(route) &&
        (!syntax.kinds.entries.includes(route.node.type) || isLookedUp(route.node, root, syntax)),
    )
    .map(({ node }) => ({ kind: "special-cases-test", node }));
};
