// The first further runs of fixed and broken tests, with a canary beside the fixed ones.

import { together } from "../core/collections.js";
import type { Canary, Suite } from "../core/evidence.js";
import { runWithCanaries } from "./canaries.js";
import { selectionOf, type TestName } from "./outcomes.js";
import type { PreparedProjects } from "./prepare.js";
import { type PreparedProject, runSuite, type Side } from "./run-suite.js";

/** Of a fixed test, on each side. */
export const ROUNDS = 2;
/** A shorter suite would end before the rounds do. */
const WORTH_RUNNING_AHEAD_MS = 5000;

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
 * frozen suite leaves idle, until `stop`.
 */
export async function roundsAhead(
  projects: PreparedProjects,
  baseline: Suite,
  frozen: string,
  stop: AbortSignal,
): Promise<Rounds | undefined> {
  const tests = baseline.tests.filter(({ outcome }) => outcome === "failed");
  if (tests.length === 0 || baseline.duration_ms < WORTH_RUNNING_AHEAD_MS) return undefined;
  const sideOf = (prepared: PreparedProject, tree: string) => ({
    prepared: { ...prepared, signal: AbortSignal.any([prepared.signal, stop]) },
    tree,
  });
  const [base, patch] = [sideOf(projects.baseline, baseline.tree), sideOf(projects.frozen, frozen)];
  const [guarded, canaries] = await guardedRound(base, patch, tests);
  const rounds: Rounds = { ids: new Set(tests.map(({ id }) => id)), onBase: [], onPatch: [guarded], canaries };
  while (rounds.onPatch.length < ROUNDS) rounds.onPatch.push(...(await runAgain(patch, tests, 1)));
  while (rounds.onBase.length < ROUNDS) rounds.onBase.push(...(await runAgain(base, tests, 1)));
  return rounds;
}
