// Whether the tests notice an edit of the patched code.
import type { Report, Suite, TestResult } from "../../core/evidence.js";
import type { TestSummary } from "../../core/proof.js";
import type { Selection } from "../../project/runner.js";
import { lookupIn, selectionOf } from "../outcomes.js";
import { inSession, type PreparedProject, runTests } from "../run-suite.js";
import { includedIn, type Scope } from "../selection/scopes.js";

/** The tests that can notice something. */
export interface Witnesses {
  /** In the order in which they run, the quickest first. The whole suite has no selection. */
  groups: { tests: TestResult[]; selection?: Selection }[];
  /** False if the first failure could be one that has nothing to do with the edit. */
  bail: boolean;
}

/** The tests that pass steadily with the patch. */
export function steadyIn(whole: Suite, { flaky }: TestSummary, scope?: Scope): TestResult[] {
  const unsteady = new Set(flaky);
  const passing = whole.tests.filter(({ id, outcome }) => outcome === "passed" && !unsteady.has(id));
  return scope ? passing.filter(includedIn(scope)) : passing;
}

/** The tests that the patch fixes, and then each scope's. An undefined scope is the whole suite. */
export function witnessesOf(whole: Suite, summary: TestSummary, scopes: readonly (Scope | undefined)[]): Witnesses {
  const fixedIds = new Set(summary.fixed);
  const fixed = steadyIn(whole, summary).filter(({ id }) => fixedIds.has(id));
  return {
    groups: [
      ...(fixed.length > 0 ? [{ tests: fixed, selection: selectionOf(fixed) }] : []),
      ...scopes.map((scope) => ({ tests: steadyIn(whole, summary, scope), selection: scope })),
    ],
    bail: summary.pre_existing.length + summary.flaky.length === 0,
  };
}

export function allPass(tests: readonly TestResult[], report: Report | undefined): boolean {
  const now = report && lookupIn(report);
  return now !== undefined && tests.every((test) => now(test).outcome === "passed");
}

/** Whether a witness no longer passes in this tree. Code that cannot compile is noticed too. */
export async function isNoticed(prepared: PreparedProject, { groups, bail }: Witnesses, tree: string) {
  // In one copy, so that the edit is compiled once.
  const [noticed] = await inSession(prepared, tree, async (session) => {
    for (const { tests, selection } of groups)
      if (!allPass(tests, await runTests(prepared, session, selection, { bail }))) return true;
    return false;
  });
  return noticed;
}
