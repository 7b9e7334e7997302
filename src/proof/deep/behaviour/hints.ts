// The constants of changed code, which are the likeliest to be at the edge of what changed.
import type { Node } from "web-tree-sitter";
import { counted, unique } from "../../../core/collections.js";
import type { BehaviourRules } from "../../../project/behaviour.js";
import { type Call, partsOf, type Value } from "../../../project/values.js";
import { literalsIn } from "../../../syntax/nodes.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";

const LONGEST_TEXT = 60;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "0": "\0" };

/** Each as often as the code has it. */
export interface Constants {
  texts: string[];
  numbers: number[];
  /** Regular expressions. */
  patterns: string[];
  /** Of variables, functions and properties. */
  names: string[];
}

export interface Hints {
  /** What the patch adds or takes away. */
  changed: Constants;
  /** All that the function and the changed code hold. */
  nearby: Constants;
}

function unescaped(text: string): string {
  return text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|([nrt0\\"']))/gi, (_, byte, unit, letter) =>
    letter ? (ESCAPES[letter] ?? letter) : String.fromCharCode(Number.parseInt(byte ?? unit, 16)),
  );
}

function namesIn(node: Node): string[] {
  return node.type.includes("identifier") ? [node.text] : node.namedChildren.flatMap(namesIn);
}

export function constantsIn(nodes: readonly Node[], rules: BehaviourRules, syntax: SyntaxQueries): Constants {
  const literals = nodes.flatMap((node) => literalsIn(node, syntax));
  const patterns = nodes.flatMap(rules.patternsIn);
  const inPatterns = patterns.flatMap(
    (pattern) => unescaped(pattern).match(/(?<!\\)\w+|(?<=\\)\W|[^\w\\()[\]{}^$|?*+]/g) ?? [],
  );
  const texts = literals.filter((each) => typeof each === "string").map(unescaped);
  return {
    texts: [...texts.filter(({ length }) => length <= LONGEST_TEXT), ...inPatterns],
    numbers: literals.filter((each) => typeof each === "number").filter(Number.isFinite),
    patterns,
    names: nodes.flatMap(namesIn),
  };
}

function combined(pick: <T>(of: (constants?: Constants) => T[]) => T[]): Constants {
  return {
    texts: unique(pick((each) => each?.texts ?? [])),
    numbers: unique(pick((each) => each?.numbers ?? [])),
    patterns: unique(pick((each) => each?.patterns ?? [])),
    // No caller passes a private name, and as a key it could hide a method.
    names: unique(pick((each) => each?.names ?? [])).filter((name) => !name.startsWith("_")),
  };
}

function differing<T>(before: T[], after: T[]): T[] {
  const [was, now] = [counted(before), counted(after)];
  return [...before, ...after].filter((each) => was.get(each) !== now.get(each));
}

/** An edit is the constants of one definition on the base, and with the patch. */
export function hintsFrom(own: Constants, edits: ReadonlyArray<readonly [Constants | undefined, Constants]>): Hints {
  return {
    changed: combined((of) => edits.flatMap(([before, after]) => differing(of(before), of(after)))),
    nearby: combined((of) => [own, ...edits.flat()].flatMap((each) => of(each))),
  };
}

/** Whether a call passes a key or a text that the patch speaks of. */
export function mentionsChange(call: Call, { changed }: Hints): boolean {
  const words = new Set<Value>([...changed.names, ...changed.texts]);
  return partsOf(call).some(({ value, argument }) => !argument?.isOmitted && words.has(value));
}
