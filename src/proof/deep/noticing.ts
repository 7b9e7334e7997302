// Whether the tests notice an edit of the patched code. Most edits fail the nearest tests, and need no others.
import { unique } from "../../core/collections.js";
import type { TestResult } from "../../core/evidence.js";
import { bothTexts } from "../../patch/changed-files.js";
import type { Patch } from "../inspection.js";
import { lookupIn, selectionOf } from "../outcomes.js";
import { type PreparedProject, runSuite } from "../run-suite.js";
import { differenceIn } from "../selection/difference.js";
import type { Coverage } from "./coverage.js";
import { reachingOf, type Scopes } from "./scopes.js";
import { allPass, groupIn, groupOfTests, type PatchedSuite, type TestGroup } from "./test-groups.js";

const WORTH_ASKING_KILLERS_MS = 5000;

export interface Edit {
  path: string;
  /** The whole file. Undefined if the edit takes it away. */
  content(): Buffer | undefined;
}

export interface Noticing {
  prepared: PreparedProject;
  patch: Patch;
  patched: PatchedSuite;
  scopes: Scopes;
  coverage: Coverage;
  /** Tests beyond the nearest that have noticed an edit, and pass by themselves. They are likely to notice more. */
  killers: TestResult[];
}

const treeWith = ({ trees, patched }: Patch, { path, content }: Edit) =>
  trees.withFiles(patched, new Map([[path, content()]]));

/** The edit as a patch of the patched tree. */
async function asPatch(patch: Patch, edit: Edit): Promise<Patch> {
  const newBytes = edit.content();
  const files = patch.files
    .filter(({ path }) => path === edit.path)
    .map((file) => ({ ...file, before: file.after, oldBytes: file.newBytes, after: newBytes && file.after, newBytes }));
  return { ...patch, base: patch.patched, patched: await treeWith(patch, edit), files };
}

async function scopeOfEdit({ patch, patched, scopes, coverage }: Noticing, edit: Edit, mayTrace: boolean) {
  const edited = await asPatch(patch, edit);
  const [file] = edited.files;
  const isInFunctions = file && (await differenceIn(file.path, ...bothTexts(file)))?.kind === "functions";
  if (patched.traces.length === 0 || !isInFunctions || !(mayTrace || coverage.hasBegun()))
    return (await reachingOf(edited, { suite: patched.suite, traces: [], isMapped: false })).scope ?? scopes.reaching;
  const { suite, scope: outer } = await coverage.reaching();
  if (!suite.traces) return outer;
  const { scope } = await reachingOf(edited, { suite, traces: suite.traces, isMapped: true });
  return scope ? { ...scope, leftOut: [...scope.leftOut, ...(outer?.leftOut ?? [])] } : outer;
}

/** Every test that may notice the edit. Tracing the patched code leaves fewer, but takes a run of its own. */
export async function groupReaching(noticing: Noticing, edit: Edit, { mayTrace = true }): Promise<TestGroup> {
  return groupIn(noticing.patched, await scopeOfEdit(noticing, edit, mayTrace));
}

async function runWith({ prepared, patch, patched }: Noticing, edit: Edit, { selection, bail, ms }: TestGroup) {
  // An edit may make an endless loop, which must not use up the budget. It may also have to be compiled.
  const seconds = Math.min(prepared.limits.seconds, 20 + (4 * ms + patched.suite.duration_ms) / 1000);
  const limits = { ...prepared.limits, seconds };
  return runSuite({ ...prepared, limits }, await treeWith(patch, edit), selection, { bail });
}

/** For a group that is known to pass by itself. Code that cannot compile is noticed too. */
export async function failsWith(noticing: Noticing, edit: Edit, group: TestGroup): Promise<boolean> {
  return !allPass(group, await runWith(noticing, edit, group));
}

/** A test may fail only for want of those that the group leaves out. Then the whole suite decides. */
export async function isNoticed(noticing: Noticing, edit: Edit, group: TestGroup): Promise<boolean> {
  const { prepared, patch, patched, killers } = noticing;
  const known = groupOfTests(patched, unique(killers));
  if (
    killers.length > 0 &&
    group.ms > WORTH_ASKING_KILLERS_MS + 4 * known.ms &&
    (await failsWith(noticing, edit, known))
  )
    return true;
  const suite = await runWith(noticing, edit, group);
  const now = lookupIn(suite);
  const tests = group.tests.filter((test) => now(test).outcome === "failed").slice(0, 1);
  const whole = groupIn(patched);
  const isWhole = group.tests.length === whole.tests.length;
  if (tests.length === 0 || (isWhole && group.ms <= WORTH_ASKING_KILLERS_MS)) return !allPass(group, suite);
  const passesAlone = allPass({ tests }, await runSuite(prepared, patch.patched, selectionOf(tests)));
  if (passesAlone) killers.push(...tests);
  return passesAlone || isWhole || failsWith(noticing, edit, whole);
}
