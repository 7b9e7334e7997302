// Where the evaluator stands in a test: what the names mean, and under which conditions the code runs.
import * as t from "../../../syntax/terms.js";
import type { StaticTest } from "./assertions.js";
import type { Scope } from "./scope.js";
import { truthOf } from "./values.js";

// Conditions that stand for the ways in which a failed assertion can go unnoticed.
export const CALLED_BACK = t.other("is called back");
export const NOT_CAUGHT = t.other("is not caught");
export const CAUGHT = t.other("an error was caught");
export const NOT_SKIPPED = t.other("is not skipped");
export const AWAITED = t.other("ends before the test");

/** For each way out of a function or loop, the conditions under which it was not taken. */
type Exits = Record<"return" | "break" | "continue", t.Term[]>;

export interface Context {
  scope: Scope;
  test: StaticTest;
  groups: readonly t.Term[];
  /** The conditions under which this function runs, and those met since it began. */
  outer: readonly t.Term[];
  branches: readonly t.Term[];
  exits: Exits;
  /** The conditions under which the test has not skipped itself. */
  skips: t.Term[];
  results: [condition: t.Term, value: t.Term][];
  /** The functions that are being followed. */
  stack: readonly t.Term[];
  /** The innermost condition as it is written. */
  condition?: t.Term;
  /** Whether something waits for the value. */
  isUsed?: boolean;
  isSubtest?: boolean;
  /** Whether an error that is thrown here is expected, or somebody else's to handle. */
  mayThrow?: boolean;
}

export const noExits = (): Exits => ({ return: [], break: [], continue: [] });
export const copyOf = (exits: Exits): Exits => ({
  return: [...exits.return],
  break: [...exits.break],
  continue: [...exits.continue],
});
export const conditionsOf = ({ outer, branches, exits }: Context) => [
  ...outer,
  ...Object.values(exits).flat(),
  ...branches,
];
export const under = (context: Context, condition: t.Term): Context => ({
  ...context,
  branches: [...context.branches, condition],
});

/** Whether code fails the test before it can leave. */
export function fails(code: t.Term, context: Context): boolean {
  if (code.op === "claim") return truthOf(t.arg(code, 0)) === false;
  if (code.op === "exit") return code.value === "throw" && !context.mayThrow;
  const leaves = (each: t.Term) => [...t.partsOf(each)].some(({ op }) => op === "exit");
  const decisive = code.op === "steps" && code.args.find((each) => fails(each, context) || leaves(each));
  return !!decisive && fails(decisive, context);
}
