// The first further runs of fixed and broken tests, with a canary beside the fixed ones.

import { once, together } from "../core/collections.js";
import type { Canary, Suite } from "../core/evidence.js";
import { runWithCanaries } from "./canaries.js";
import { gapIn } from "./gaps.js";
import { lookupIn, selectionOf, type TestName } from "./outcomes.js";
import type { PreparedProjects } from "./prepare.js";
import { type PreparedProject, runSuite, type Side } from "./run-suite.js";

/** Of a fixed test, on each side. */
export const ROUNDS = 2;
/** A shorter suite would end before the first round does. */
const WORTH_RUNNING_AHEAD_MS = 2000;

export interface Rounds {
  ids: ReadonlySet<string>;
  onBase: Suite[];
  onPatch: Suite[];
  canaries: Canary[];
}

/** A side, its suite as it first ran, and the tests that it can run. */
export interface Trial extends Side {
  first: Suite;
  tests: readonly TestName[];
}

/** Side by side. */
export function runAgain({ prepared, tree }: Side, tests: readonly TestName[], rounds: number): Promise<Suite[]> {
  return together(
    Array.from({ length: tests.length > 0 ? rounds : 0 }, () => runSuite(prepared, tree, selectionOf(tests))),
  );
}

/** One round on the patch. If the canaries got in its way, it is run again without them. */
export async function guardedRound(base: Side, patch: Side, tests: readonly TestName[]): Promise<[Suite, Canary[]]> {
  const { suite, canaries } = await runWithCanaries(base, patch, selectionOf(tests));
  return [suite ?? (await runSuite(patch.prepared, patch.tree, selectionOf(tests))), canaries];
}

/**
 * The rounds for the base's failing tests, in case the patch fixes them. They run one at a time, on a core that the
 * frozen suite leaves idle. When that has ended, the rest run at once, and only for the tests that it did fix.
 */
export async function roundsAhead(
  projects: PreparedProjects,
  baseline: Suite,
  frozen: { tree: string; suite: Promise<Suite> },
): Promise<Rounds | undefined> {
  const failing = baseline.tests.filter(({ outcome }) => outcome === "failed");
  if (failing.length === 0 || baseline.duration_ms < WORTH_RUNNING_AHEAD_MS) return undefined;
  const [stop, stopAll] = [new AbortController(), new AbortController()];
  const sideOf = (prepared: PreparedProject, tree: string, { signal } = stop) => ({
    prepared: { ...prepared, signal: AbortSignal.any([prepared.signal, signal, stopAll.signal]) },
    tree,
  });
  const [base, patch] = [sideOf(projects.baseline, baseline.tree), sideOf(projects.frozen, frozen.tree)];
  let fixed: TestName[] | undefined;
  // This one is of use either way, since a failure that the patch leaves must also be seen twice.
  const first = once(() => runAgain(sideOf(projects.baseline, baseline.tree, stopAll), failing, 1));
  const guarded = once(() => guardedRound(base, patch, fixed ?? failing));
  const [onPatch, onBase] = [
    once(() => runAgain(patch, fixed ?? failing, ROUNDS - 1)),
    once(() => runAgain(base, fixed ?? failing, ROUNDS - 1)),
  ];
  const passingIn = (suite: Suite, lookup = lookupIn(suite)) =>
    failing.filter((test) => lookup(test).outcome === "passed");
  const inTurn = async () => {
    await first();
    if (fixed || passingIn((await guarded())[0]).length === 0) return;
    if (!fixed) await onPatch();
    if (!fixed) await onBase();
  };
  const turns = inTurn().catch(() => {});
  try {
    const suite = await frozen.suite;
    if (gapIn(suite, "")) return undefined;
    fixed = passingIn(suite);
    const ids = new Set(fixed.map(({ id }) => id));
    if (ids.size === 0) {
      stop.abort();
      return { ids, onBase: await first(), onPatch: [], canaries: [] };
    }
    const [firstOnBase, [round, canaries], ofPatch, ofBase] = await together([first(), guarded(), onPatch(), onBase()]);
    return { ids, onBase: [...firstOnBase, ...ofBase], onPatch: [round, ...ofPatch], canaries };
  } finally {
    fixed ??= [];
    stopAll.abort();
    await turns;
  }
}
