// Which changed lines the tests run, and which tests run each function of the patched code.
import { once, unique } from "../../core/collections.js";
import type { Suite } from "../../core/evidence.js";
import type { LineRange } from "../../core/proof.js";
import { runSuite, type Side } from "../run-suite.js";
import type { Scope } from "../selection/scopes.js";
import type { Revert } from "./reverts.js";
import type { Scopes } from "./scopes.js";
import { allPass, groupIn, nearestGroup, type PatchedSuite, type TestGroup } from "./test-groups.js";
import { unrunLines } from "./unrun.js";

/** Each runs tests at its first use. */
export interface Coverage {
  /** The tests to ask first, and the changed lines that they are known to leave out. */
  nearest(): Promise<{ group?: TestGroup; unrun?: LineRange[]; leavesNothing?: boolean }>;
  /** A run of every test that may notice an edit. It has traces if the base has. */
  reaching(): Promise<{ suite: Suite; scope?: Scope }>;
  /** Whether `reaching` has been asked for. */
  hasBegun(): boolean;
  /** Undefined if the runner cannot tell. */
  unrun(): Promise<LineRange[] | undefined>;
}

/** A group that does not pass by itself would seem to notice everything, and is given up. */
export function coverageOf(side: Side, patched: PatchedSuite, scopes: Scopes, reverts: readonly Revert[]): Coverage {
  const cover = unique(reverts.filter(({ codeLines }) => codeLines.length > 0).map(({ range }) => range.path));
  const measure = ({ selection }: TestGroup, trace = false) =>
    runSuite(side.prepared, side.tree, selection, { trace, ...(cover.length > 0 && { cover }) });

  const nearest = once(async () => {
    const group = scopes.nearest && nearestGroup(patched, scopes.nearest);
    const suite = group && (await measure(group));
    if (!group || !suite || !allPass(group, suite)) return { group: nearestGroup(patched) };
    const unrun = unrunLines(suite, reverts);
    const leavesNothing = !unrun?.length && cover.every((path) => !suite.unrun || path in suite.unrun);
    // Without traces its time was a guess, and it may hold the slow tests.
    const isQuick = suite.duration_ms < patched.suite.duration_ms / 2;
    return { group: isQuick ? { ...group, ms: suite.duration_ms } : nearestGroup(patched), unrun, leavesNothing };
  });

  let hasBegun = false;
  const reaching = once(async () => {
    hasBegun = true;
    const [group, trace] = [groupIn(patched, scopes.reaching), patched.traces.length > 0];
    const suite = await measure(group, trace);
    const stands = allPass(group, suite) || (!scopes.reaching && !trace);
    return stands ? { suite, scope: scopes.reaching } : { suite: await measure(groupIn(patched)) };
  });

  const unrun = once(async () => {
    if (cover.length === 0) return [];
    const near: Awaited<ReturnType<Coverage["nearest"]>> = await nearest();
    return near.leavesNothing ? near.unrun : unrunLines((await reaching()).suite, reverts);
  });
  return { nearest, reaching, unrun, hasBegun: () => hasBegun };
}
