// Whether the tests notice an edit of the patched code.
import type { Report, Suite, TestResult } from "../../core/evidence.js";
import type { TestSummary } from "../../core/proof.js";
import type { Selection } from "../../project/runner.js";
import { lookupIn, selectionOf } from "../outcomes.js";
import { inSession, type PreparedProject, runTests } from "../run-suite.js";
import { includedIn, type Scope } from "../selection/scopes.js";

/** The tests that pass steadily with the patch, and so can notice something. */
export interface Witnesses {
  tests: TestResult[];
  /** Those of them that the patch fixes. They run first. */
  fixed: TestResult[];
  /** Left out for the whole suite. */
  scope?: Scope;
  /** False if the first failure could be one that has nothing to do with the edit. */
  bail: boolean;
}

export function witnessesOf(whole: Suite, { flaky, fixed, pre_existing }: TestSummary, scope?: Scope): Witnesses {
  const [unsteady, fixedIds] = [new Set(flaky), new Set(fixed)];
  const passing = whole.tests.filter(({ id, outcome }) => outcome === "passed" && !unsteady.has(id));
  return {
    tests: scope ? passing.filter(includedIn(scope)) : passing,
    fixed: passing.filter(({ id }) => fixedIds.has(id)),
    scope,
    bail: pre_existing.length + flaky.length === 0,
  };
}

export function allPass(tests: readonly TestResult[], report: Report | undefined): boolean {
  const now = report && lookupIn(report);
  return now !== undefined && tests.every((test) => now(test).outcome === "passed");
}

/** Whether a witness no longer passes in this tree. Code that cannot compile is noticed too. */
export async function isNoticed(prepared: PreparedProject, witnesses: Witnesses, tree: string): Promise<boolean> {
  const { tests, fixed, scope, bail } = witnesses;
  // In one copy, so that the edit is compiled once.
  const [noticed] = await inSession(prepared, tree, async (session) => {
    const loses = async (wanted: TestResult[], selection?: Selection) =>
      !allPass(wanted, await runTests(prepared, session, selection, { bail }));
    return (fixed.length > 0 && (await loses(fixed, selectionOf(fixed)))) || loses(tests, scope);
  });
  return noticed;
}
