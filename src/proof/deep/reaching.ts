// The tests that reach a patch's code, and the changed lines that they leave out.
import { unique } from "../../core/collections.js";
import type { Suite } from "../../core/evidence.js";
import type { LineRange, TestSummary } from "../../core/proof.js";
import type { Patch } from "../inspection.js";
import { type PreparedProject, runSuite } from "../run-suite.js";
import { type KnownBase, reachOf, testFilesOf } from "../selection/reach.js";
import { affectedScope, type Scope } from "../selection/scopes.js";
import { allPass, type Witnesses, witnessesOf } from "./noticing.js";
import type { Revert } from "./reverts.js";
import { unrunLines } from "./unrun.js";

/** One hunk may make a test run another, so this is of the whole patch. Undefined for all the tests. */
export async function scopeReaching(patch: Patch, known: KnownBase): Promise<Scope | undefined> {
  const testFiles = await testFilesOf(patch, known.suite);
  const reach = await reachOf(patch, known, testFiles);
  const scope = affectedScope(reach, known, testFiles, { expect_fix: [], require_fix: false });
  return reach.whyAll || typeof scope === "string" ? undefined : scope;
}

/** Measures coverage. A scope that does not pass by itself would seem to notice everything, and is given up. */
export async function measureReach(
  request: { prepared: PreparedProject; patched: string; whole: Suite; tests: TestSummary; reverts: readonly Revert[] },
  scope?: Scope,
): Promise<{ witnesses: Witnesses; unrun?: LineRange[] }> {
  const { prepared, patched, whole, tests, reverts } = request;
  const witnesses = witnessesOf(whole, tests, scope);
  const cover = unique(reverts.filter(({ codeLines }) => codeLines.length > 0).map(({ range }) => range.path));
  if (reverts.length === 0 || (cover.length === 0 && !scope)) return { witnesses, unrun: [] };
  const suite = await runSuite(prepared, patched, scope, cover.length > 0 ? { cover } : {});
  if (scope && !allPass(witnesses.tests, suite)) return measureReach(request);
  return { witnesses, unrun: cover.length > 0 ? unrunLines(suite, reverts) : [] };
}
