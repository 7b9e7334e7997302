// What `--deep` finds besides ranges of lines, and the words in which every face says it.
import { plural } from "./text.js";

/** A small change to a changed line that no test notices. */
export interface SurvivingMutant {
  path: string;
  line: number;
  original: string;
  /** Empty if the statement is taken out. */
  replacement: string;
}

export interface MutantCounts {
  /** On the changed lines that some test runs. */
  total: number;
  /** Fewer than the total if time ran out. */
  tried: number;
}

/** What evaluating an expression did. */
export interface Behaviour {
  /** The value as source code, or as `<Type>` if it is not plain data. */
  returns?: string;
  /** The type of the error. */
  raises?: string;
  message?: string;
}

/** The gravest first. */
export const DIFFERENCE_KINDS = ["new_error", "result", "arguments", "no_error", "other_error"] as const;

/** A name that code needs, and the module that has it. */
export interface ImportedName {
  from: string;
  name: string;
  /** What the code calls it, if not `name`. */
  as?: string;
}

export interface FunctionPlace {
  path: string;
  line: number;
  function: string;
}

/** Code that does one thing on the base and another with the patch. */
export interface Difference extends FunctionPlace {
  /** From 1, in the order of the list. */
  number: number;
  kind: (typeof DIFFERENCE_KINDS)[number];
  imports: ImportedName[];
  /** Statements that come before the expression. */
  setup: string[];
  expression: string;
  before: Behaviour;
  after: Behaviour;
}

export const COMPARISON_STATUSES = ["differs", "same", "unsteady", "not_called", "unsupported"] as const;

/** What came of calling one changed function on both sides. */
export interface Comparison extends FunctionPlace {
  status: (typeof COMPARISON_STATUSES)[number];
  /** How many distinct inputs both sides answered. */
  calls: number;
  /** For `same`: how many of them ran a statement of its own that the patch changes, if it has one. */
  calls_at_change?: number;
  /** For `not_called`. */
  why?: string;
}

export function describeMutant(
  { original, replacement }: SurvivingMutant,
  code = (text: string): string => `\`${text}\``,
): string {
  return `${code(original)} could be ${replacement === "" ? "left out" : code(replacement)} and no test would notice`;
}

export function describeDifference(difference: Difference, code = (text: string): string => `\`${text}\``): string {
  const { setup, expression, before, after } = difference;
  const value = ({ returns, raises, message }: Behaviour) =>
    code(returns ?? (message ? `${raises}: ${message}` : `${raises}`));
  const [gave, gives] = difference.kind === "arguments" ? ["was", "is"] : ["returned", "returns"];
  return [
    `${code([...setup, expression].join("; "))} ${before.raises ? "raised" : gave} ${value(before)}`,
    `now ${after.raises ? "raises" : gives} ${value(after)}`,
  ].join(", ");
}

/** What is to be said of the functions for which no difference is shown. */
export function describeComparisons(
  comparisons: readonly Comparison[] = [],
  code = (text: string): string => `\`${text}\``,
): string[] {
  return comparisons.flatMap(({ function: name, status, calls, calls_at_change, why = "" }) => {
    const atChange =
      calls_at_change === undefined ? "" : `, of which ${calls_at_change || "none"} ran a changed statement`;
    const said = {
      differs: undefined,
      same: `no difference in ${plural(calls, "call")}${atChange}`,
      unsteady: "differs from itself, as code does that reads the clock, chance or addresses",
      not_called: `could not be ${calls > 0 ? "compared" : "called"}: ${code(why)}`,
      unsupported: "comparing behaviour is unsupported for this language",
    }[status];
    return said ? [`${code(name)}: ${said}`] : [];
  });
}

/** Undefined if there was no mutant to try. */
export function describeMutantCounts(counts: MutantCounts | undefined, survivors: number): string | undefined {
  if (!counts?.total) return undefined;
  const { total, tried } = counts;
  const untried = tried < total ? ` There was no time for ${total - tried} more: raise --deep-seconds.` : "";
  return `The tests noticed ${tried - survivors} of ${plural(tried, "mutant")}.${untried}`;
}
