// The small, wrong changes that can be made to the changed lines of a file.
import type { Node } from "web-tree-sitter";
import { groupBy } from "../../core/collections.js";
import type { SurvivingMutant } from "../../core/deep-findings.js";
import { firstLine } from "../../core/text.js";
import { ecosystems } from "../../ecosystems/ecosystems.js";
import { ecosystemOf } from "../../project/ecosystem.js";
import type { MutationRules } from "../../project/mutation.js";
import { isProse, lineOf, squeezed } from "../../syntax/nodes.js";
import type { SyntaxQueries } from "../../syntax/queries.js";
import { readCode } from "../code/read-code.js";

const MOST_PER_LINE = 3;
const LONGEST_SHOWN = 120;

export interface Mutant extends SurvivingMutant {
  /** From 0, the most telling of its line first. */
  rank: number;
  /** The whole file. */
  content(): Buffer;
}

/** `target` is replaced, and `shown` is the code around it that a person is shown. */
interface Edit {
  target: Node;
  text: string;
  shown: Node;
}

type Mutator = (node: Node, rules: MutationRules, syntax: SyntaxQueries) => Edit[];

const swapped = (table: Readonly<Record<string, string>>, target: Node, shown: Node): Edit[] =>
  Object.hasOwn(table, target.text) ? [{ target, text: table[target.text] ?? "", shown }] : [];

const swapOperator: Mutator = (node, { operations, operators }, { kinds }) => {
  // Arithmetic on text only fails, which tells nothing.
  const isOnText = node.namedChildren.some(({ type }) => kinds.strings.includes(type));
  const swaps = ({ isNamed, text }: Node) => !isNamed && !(isOnText && /^[-+*%]=?$/.test(text));
  return operations.includes(node.type)
    ? node.children.filter(swaps).flatMap((operator) => swapped(operators, operator, node))
    : [];
};

const negateCondition: Mutator = (node, { operations, negated }, { kinds, partsOf }) => {
  const whole = kinds.branches.includes(node.type) ? partsOf(node).condition : null;
  const target = whole?.type === "parenthesized_expression" ? whole.firstNamedChild : whole;
  // An operation's own mutants say more, and a pattern cannot be negated.
  if (!target || operations.includes(target.type) || target.text.startsWith("let ")) return [];
  return [{ target, text: negated(target.text), shown: target }];
};

const flipBoolean: Mutator = (node, { booleans }, { kinds }) =>
  node.isNamed && node.namedChildCount === 0 && !kinds.strings.includes(node.parent?.type ?? "")
    ? swapped(booleans, node, node.parent ?? node)
    : [];

const removeStatement: Mutator = (node, { emptyStatement }, { kinds }) => {
  const { type = "" } = node.firstNamedChild ?? {};
  const hasEffect = kinds.calls.includes(type) || /^(\w+_)?assignment_expression$|^await/.test(type);
  return node.type === "expression_statement" && hasEffect ? [{ target: node, text: emptyStatement, shown: node }] : [];
};

const offByOne: Mutator = (node, _rules, { kinds }) =>
  kinds.numbers.includes(node.type) && /^(0|[1-9]\d{0,8})$/.test(node.text)
    ? [{ target: node, text: String(Number(node.text) + 1), shown: node.parent ?? node }]
    : [];

/** The most telling first. */
const MUTATORS = [swapOperator, negateCondition, flipBoolean, removeStatement, offByOne];

/** The nodes that reach into these lines, less prose, logging and what the language exempts. */
function mutableNodes(node: Node, lines: readonly number[], rules: MutationRules, syntax: SyntaxQueries): Node[] {
  if (!lines.some((line) => line >= lineOf(node) && line <= node.endPosition.row + 1)) return [];
  const isCall = [node, node.firstNamedChild].some((each) => syntax.kinds.calls.includes(each?.type ?? ""));
  if (isProse(node, syntax) || rules.isExempt?.(node) || (isCall && rules.logging.test(node.text))) return [];
  return [node, ...node.namedChildren.flatMap((child) => mutableNodes(child, lines, rules, syntax))];
}

function wordsFor({ target, text, shown }: Edit, { emptyStatement }: MutationRules) {
  const around = shown.text.length > LONGEST_SHOWN ? target : shown;
  const [from, to] = [target.startIndex - around.startIndex, target.endIndex - around.startIndex];
  const short = (code: string) => firstLine(squeezed(code), LONGEST_SHOWN);
  const replacement = text === emptyStatement ? "" : around.text.slice(0, from) + text + around.text.slice(to);
  return { original: short(around.text), replacement: short(replacement) };
}

/** None for a language that has no rules for them. */
export async function mutantsOf(path: string, source: string, lines: readonly number[]): Promise<Mutant[]> {
  const rules = ecosystemOf(ecosystems, path)?.mutation;
  if (!rules) return [];
  const found = await readCode(path, source, (root, syntax) => {
    const nodes = mutableNodes(root, lines, rules, syntax);
    const edits = MUTATORS.flatMap((mutate) => nodes.flatMap((node) => mutate(node, rules, syntax)));
    return edits.map((edit) => {
      const { startIndex, endIndex } = edit.target;
      const { text } = edit;
      const content = () => Buffer.from(source.slice(0, startIndex) + text + source.slice(endIndex));
      return { path, line: lineOf(edit.target), ...wordsFor(edit, rules), content };
    });
  });
  const byLine = groupBy(found ?? [], ({ line }) => line);
  return lines.flatMap((line) =>
    (byLine.get(line) ?? []).slice(0, MOST_PER_LINE).map((mutant, rank) => ({ ...mutant, rank })),
  );
}
