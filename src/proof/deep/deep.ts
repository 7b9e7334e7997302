// Which parts of a passing patch the tests never looked at.

import { availableParallelism } from "node:os";
import { together } from "../../core/collections.js";
import type { Suite } from "../../core/evidence.js";
import type { Depth, Judgement } from "../../core/proof.js";
import type { Progress } from "../../core/run.js";
import type { Selection } from "../../project/runner.js";
import type { Patch } from "../inspection.js";
import { lookupIn, selectionOf } from "../outcomes.js";
import { inSession, type PreparedProject, runTests } from "../run-suite.js";
import { type Revert, revertsOf } from "./reverts.js";
import { unrunLines } from "./unrun.js";

const DEFAULT_BUDGET_SECONDS = 300;

export interface DeepRequest {
  prepared: PreparedProject;
  patch: Patch;
  /** The suite with the whole patch applied. */
  whole: Suite;
  judgement: Judgement;
  seconds?: number;
  progress: Progress;
}

/** Whether any test that passes with the patch does not without this hunk. One that cannot compile counts too. */
async function isNoticed(
  { prepared, patch, whole, judgement }: DeepRequest,
  { range, content }: Revert,
): Promise<boolean> {
  const tree = await prepared.trees.withFiles(patch.patched, new Map([[range.path, content]]));
  const [flaky, fixedIds] = [new Set(judgement.tests.flaky), new Set(judgement.tests.fixed)];
  const passing = whole.tests.filter(({ id, outcome }) => outcome === "passed" && !flaky.has(id));
  const fixed = passing.filter(({ id }) => fixedIds.has(id));
  // Stopping at the first failure would stop at one that has nothing to do with the hunk.
  const bail = judgement.tests.pre_existing.length + flaky.size === 0;
  // In one copy, so that the revert is compiled once.
  const [noticed] = await inSession(prepared, tree, async (session) => {
    const loses = async (tests: typeof passing, selection?: Selection) => {
      const report = await runTests(prepared, session, selection, { bail });
      const now = report && lookupIn(report);
      return !now || tests.some((test) => now(test).outcome !== "passed");
    };
    return (fixed.length > 0 && (await loses(fixed, selectionOf(fixed)))) || loses(passing);
  });
  return noticed;
}

export async function deepen(request: DeepRequest): Promise<Depth> {
  const { prepared, patch, whole, progress } = request;
  const reverts = (await together(patch.files.map((file) => revertsOf(prepared.trees, file)))).flat();
  const budget = AbortSignal.timeout(Math.ceil((request.seconds ?? DEFAULT_BUDGET_SECONDS) * 1000));
  // A revert may bring back an endless loop, which must not use up the budget.
  const limits = {
    ...prepared.limits,
    seconds: Math.min(prepared.limits.seconds, 30 + (5 * whole.duration_ms) / 1000),
  };
  const bounded = { ...request, prepared: { ...prepared, limits, signal: AbortSignal.any([prepared.signal, budget]) } };
  const inBudget = <T>(work: Promise<T>) =>
    work.catch((error) => (budget.aborted && !prepared.signal.aborted ? undefined : Promise.reject(error)));

  const noticed = new Map<Revert, boolean | undefined>();
  const queue = reverts.values();
  const work = async () => {
    for (const revert of queue) {
      if (budget.aborted) return;
      progress(`Reverting each hunk alone (${reverts.indexOf(revert) + 1} of ${reverts.length})`);
      noticed.set(revert, await inBudget(isNoticed(bounded, revert)));
    }
  };
  const workers = together(Array.from({ length: Math.min(4, availableParallelism()) }, work));
  const [unrun] = await together([inBudget(unrunLines(bounded.prepared, patch.patched, reverts)), workers]);
  const rangesWhere = (wanted: boolean | undefined) =>
    reverts.filter((revert) => noticed.get(revert) === wanted).map(({ range }) => range);
  return { unproven: rangesWhere(false), unrun, not_reached: rangesWhere(undefined) };
}
