// The parts of the suite that --deep runs in place of all of it.
import type { Suite } from "../../core/evidence.js";
import type { Patch } from "../inspection.js";
import { type KnownBase, type Reach, reachOf, testFilesOf } from "../selection/reach.js";
import { affectedScope, likeliestScope, millisecondsOf, reachWithin, type Scope } from "../selection/scopes.js";

/** Each takes a share of the suite's time, and at least so many milliseconds, if all would take `saving` times that. */
const NEAREST = { share: 0.02, ms: 1000, saving: 2 };
const RECORDED = { share: 0.05, ms: 2000, saving: 1 };

/** One hunk may make a test run another, so these are of the whole patch. */
export interface Scopes {
  /** Every test that may notice an edit. Undefined for the whole suite. */
  reaching?: Scope;
  /** The likeliest of them, if those take far less time. */
  nearest?: Scope;
  /** The tests to take arguments from, which recording slows. Undefined for the whole suite. */
  recorded?: Scope;
}

/** `scope` has every test that may notice the patch, and is undefined if that is all of the known suite. */
export async function reachingOf(patch: Patch, known: KnownBase): Promise<{ reach: Reach; scope?: Scope }> {
  const testFiles = await testFilesOf(patch, known.suite);
  const reach = await reachOf(patch, known, testFiles);
  const affected = affectedScope(reach, known, testFiles, { expect_fix: [], require_fix: false });
  return { reach, scope: reach.whyAll || typeof affected === "string" ? undefined : affected };
}

/** `whole` is the suite with the patch. */
export async function scopesOf(patch: Patch, known: KnownBase, whole?: Suite): Promise<Scopes> {
  const { reach, scope: reaching } = await reachingOf(patch, known);
  if (!whole) return { reaching, recorded: reaching };
  const patched = { ...known, suite: whole };
  const timeOf = (scope?: Scope) => (scope && millisecondsOf(patched, scope)) ?? whole.duration_ms;
  const likeliest = (among: Reach, { share, ms, saving }: typeof NEAREST) => {
    const allowed = Math.max(ms, share * whole.duration_ms);
    const scope = likeliestScope(among, patched, allowed / whole.duration_ms);
    return timeOf(reaching) > saving * Math.max(allowed, timeOf(scope)) ? scope : undefined;
  };
  // Where tests are known to run the changed functions, those that only load them seldom notice an edit.
  const running = reachWithin(reach, (distance) => distance <= 1);
  return {
    reaching,
    nearest: likeliest(running.tests.size > 0 ? running : reach, NEAREST),
    recorded: likeliest(reach, RECORDED) ?? reaching,
  };
}
