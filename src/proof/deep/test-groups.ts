// Parts of the patched suite that pass, and so can notice an edit of the patched code.
import { unique } from "../../core/collections.js";
import type { Report, Suite, TestResult } from "../../core/evidence.js";
import type { TestSummary } from "../../core/proof.js";
import type { Selection } from "../../project/runner.js";
import { lookupIn, selectionOf } from "../outcomes.js";
import type { KnownBase } from "../selection/reach.js";
import { includedIn, millisecondsOfTests, type Scope } from "../selection/scopes.js";
import { millisecondsIn } from "../selection/test-map.js";

export interface TestGroup {
  tests: TestResult[];
  /** Undefined for the whole suite. */
  selection?: Selection;
  /** False if the first failure could be one that has nothing to do with the edit. */
  bail: boolean;
  /** About how long the tests take. */
  ms: number;
}

/** The suite with the patch, what the proof made of it, and the base's traces. */
export interface PatchedSuite extends Pick<KnownBase, "traces"> {
  suite: Suite;
  summary: TestSummary;
}

const unsteadyIn = ({ summary }: PatchedSuite) => [...summary.pre_existing, ...summary.flaky];

function steadyIn({ suite, summary }: PatchedSuite): TestResult[] {
  const flaky = new Set(summary.flaky);
  return suite.tests.filter(({ id, outcome }) => outcome === "passed" && !flaky.has(id));
}

function groupOf(patched: PatchedSuite, tests: TestResult[], selection?: Selection): TestGroup {
  // Only a traced runner is sure to leave out single tests.
  const traced = millisecondsIn(patched.traces);
  const bail = unsteadyIn(patched).every((id) => selection && traced.has(id));
  return { tests, selection, bail, ms: selection ? millisecondsOfTests(patched, tests) : patched.suite.duration_ms };
}

/** All files as a scope, if that lets a run leave out the tests that fail anyway, and so stop at its first failure. */
function withoutFailures(patched: PatchedSuite): Scope | undefined {
  const { suite, traces } = patched;
  const helps = unsteadyIn(patched).length > 0 && traces.length > 0 && suite.endings?.length === 1;
  return helps ? { files: unique(suite.tests.map(({ file }) => file)), leftOut: [] } : undefined;
}

/** An undefined scope is the whole suite. */
export function groupIn(patched: PatchedSuite, scope = withoutFailures(patched)): TestGroup {
  if (!scope) return groupOf(patched, steadyIn(patched));
  const selection = { ...scope, leftOut: [...scope.leftOut, ...unsteadyIn(patched)] };
  return groupOf(patched, steadyIn(patched).filter(includedIn(scope)), selection);
}

/** The tests that the patch fixes, and those of the scope. Undefined if there are none. */
export function nearestGroup(patched: PatchedSuite, scope?: Scope): TestGroup | undefined {
  const [fixed, isIn] = [new Set(patched.summary.fixed), scope && includedIn(scope)];
  const tests = steadyIn(patched).filter((test) => fixed.has(test.id) || isIn?.(test));
  return tests.length > 0 ? groupOfTests(patched, tests) : undefined;
}

export const groupOfTests = (patched: PatchedSuite, tests: TestResult[]) => groupOf(patched, tests, selectionOf(tests));

export function allPass({ tests }: Pick<TestGroup, "tests">, report: Report): boolean {
  const now = lookupIn(report);
  return tests.every((test) => now(test).outcome === "passed");
}
