// The tests that reach a patch's code, and the changed lines that they leave out.
import { together, unique } from "../../core/collections.js";
import type { Suite } from "../../core/evidence.js";
import type { LineRange, TestSummary } from "../../core/proof.js";
import type { Patch } from "../inspection.js";
import { type PreparedProject, runSuite } from "../run-suite.js";
import { type KnownBase, reachOf, testFilesOf } from "../selection/reach.js";
import { affectedScope, likeliestScope, millisecondsOf, type Scope } from "../selection/scopes.js";
import { allPass, steadyIn, type Witnesses, witnessesOf } from "./noticing.js";
import type { Revert } from "./reverts.js";
import { unrunLines } from "./unrun.js";

/** Each takes a share of the suite's time, and at least so many milliseconds. */
const NEAREST = { share: 0.05, ms: 1000 };
const RECORDED = { share: 0.2, ms: 5000 };

/** One hunk may make a test run another, so these are of the whole patch. */
export interface Scopes {
  /** Every test that may notice an edit. Undefined for the whole suite. */
  reaching?: Scope;
  /** The likeliest of them, if those take far less time. */
  nearest?: Scope;
  /** The tests to take arguments from, which recording slows. Undefined for the whole suite. */
  recorded?: Scope;
}

/** `whole` is the suite with the patch. */
export async function scopesOf(patch: Patch, known: KnownBase, whole?: Suite): Promise<Scopes> {
  const testFiles = await testFilesOf(patch, known.suite);
  const reach = await reachOf(patch, known, testFiles);
  const affected = affectedScope(reach, known, testFiles, { expect_fix: [], require_fix: false });
  const reaching = reach.whyAll || typeof affected === "string" ? undefined : affected;
  if (!whole) return { reaching, recorded: reaching };
  const patched = { ...known, suite: whole };
  const timeOf = (scope?: Scope) => (scope && millisecondsOf(patched, scope)) ?? whole.duration_ms;
  const likeliest = ({ share, ms }: typeof NEAREST) => {
    const allowed = Math.max(ms, share * whole.duration_ms);
    const scope = likeliestScope(reach, patched, allowed / whole.duration_ms);
    return timeOf(reaching) > 2 * Math.max(allowed, timeOf(scope)) ? scope : undefined;
  };
  return { reaching, nearest: likeliest(NEAREST), recorded: likeliest(RECORDED) ?? reaching };
}

interface ReachRequest {
  prepared: PreparedProject;
  patched: string;
  whole: Suite;
  tests: TestSummary;
  reverts: readonly Revert[];
}

/** Measures coverage. A scope that does not pass by itself would seem to notice everything, and is given up. */
export async function measureReach(
  request: ReachRequest,
  { reaching, nearest }: Scopes,
): Promise<{ witnesses: Witnesses; unrun?: LineRange[] }> {
  const { prepared, patched, whole, tests, reverts } = request;
  if (reverts.length === 0) return { witnesses: witnessesOf(whole, tests, [reaching]), unrun: [] };
  const cover = unique(reverts.filter(({ codeLines }) => codeLines.length > 0).map(({ range }) => range.path));
  const measure = async (scope?: Scope) => {
    const suite = await runSuite(prepared, patched, scope, cover.length > 0 ? { cover } : {});
    const unrun = cover.length > 0 ? unrunLines(suite, reverts) : [];
    const leavesNothing = !unrun?.length && cover.every((path) => !suite.unrun || path in suite.unrun);
    return scope && !allPass(steadyIn(whole, tests, scope), suite) ? undefined : { scope, unrun, leavesNothing };
  };
  const [near, reached] = await together([nearest && measure(nearest), reaching && measure(reaching)]);
  const covered = reached ?? (near?.leavesNothing ? near : cover.length > 0 ? await measure() : { unrun: [] });
  const scopes = near ? [near.scope, reached?.scope] : [reached?.scope];
  return { witnesses: witnessesOf(whole, tests, scopes), unrun: covered?.unrun };
}
