// Without a lock file, a base gets today's dependencies. If it does badly on those, it gets the ones of its own time.
import { once } from "../core/collections.js";
import { ifUserError, messageOf } from "../core/errors.js";
import type { Suite } from "../core/evidence.js";
import { hasFailures } from "../core/evidence.js";
import { hashJson } from "../core/hash.js";
import { VERSION } from "../core/package.js";
import type { Progress } from "../core/run.js";
import { DAY_MS } from "../environments/dates.js";
import { treeFiles } from "../git/tree-files.js";
import type { Trees } from "../git/trees.js";
import type { Project } from "../project/project.js";
import type { Store } from "../store/store.js";
import { baselineOf } from "./baseline.js";
import { gapIn } from "./gaps.js";
import { lookupIn, selectionOf, type TestName } from "./outcomes.js";
import { type PreparedProject, runSuite } from "./run-suite.js";

const TOPIC = "dependencies-as-of";
const SAMPLE_SIZE = 3;
const OLD_MS = 365 * DAY_MS;

export interface DatingContext {
  trees: Trees;
  store: Store;
  progress: Progress;
  /** See `datesOf`. */
  baseDates?(): Promise<string[]>;
  /** A recent base is taken to work on today's, so that its suite need not run first, or whole. */
  defersDating?: boolean;
}

type Prepare = (asOf?: string) => Promise<PreparedProject>;

interface Choice {
  asOf?: string;
  worth: number;
  setsUpToday: boolean;
  /** A few tests that pass only on the older dependencies. Trying them spares most patches a whole suite on today's. */
  gained?: TestName[];
}

function sampleOfGain(today: Suite | undefined, then: Suite): TestName[] {
  const now = today && lookupIn(today);
  const gained = then.tests.filter((test) => test.outcome === "passed" && now?.(test).outcome === "failed");
  return gained.slice(0, SAMPLE_SIZE).map(({ id, file, step }) => ({ id, file, step }));
}

/** The number of passes. A suite that is cut off gives no verdict, but after some passes it gives a truer reason. */
function worthOf(suite: Suite | undefined): number {
  const passes = suite?.tests.filter(({ outcome }) => outcome === "passed").length ?? 0;
  return suite && gapIn(suite, "") ? Math.min(passes, 0.5) : passes;
}

/** `today` is undefined if set-up failed. In a recent base, a test that merely fails is likelier to show a bug. */
function mayDoBetter(today: Suite | undefined, ageMs: number): boolean {
  if (today?.limit === "time") return false;
  if (!today || worthOf(today) < 1 || today.load_errors.length > 0) return true;
  return ageMs > OLD_MS && hasFailures(today);
}

/** Whether a base that `isUndated` should have its older dependencies tried after all. */
export const needsDating = (baseline: Suite) => mayDoBetter(baseline, 0);

const ageOf = (date: string) => Date.now() - Date.parse(date);

/** Runs the base on today's dependencies, and then on those of each date that may do better. */
async function choose({ store, progress }: DatingContext, base: string, dates: readonly string[], prepare: Prepare) {
  const attempt = async (asOf?: string) => {
    const prepared = await prepare(asOf).catch((error) => {
      ifUserError(error);
      // A failure of today's is the verdict's reason, if nothing does better.
      if (asOf) progress(messageOf(error));
      return undefined;
    });
    return { prepared, suite: prepared && (await baselineOf(prepared, store, base)) };
  };

  const { suite: today, prepared } = await attempt();
  let suite = today;
  let best: Choice = { worth: worthOf(suite), setsUpToday: prepared !== undefined };
  let isSettled = true;
  for (const asOf of dates) {
    if (!mayDoBetter(suite, ageOf(asOf))) continue;
    progress(`Trying the dependencies of ${asOf.slice(0, 10)}`);
    const then = await attempt(asOf);
    // The registry may merely have been out of reach.
    isSettled = then.prepared !== undefined;
    const trouble = then.suite && (gapIn(then.suite, "dated") ?? then.suite.load_errors[0]);
    if (trouble && worthOf(then.suite) === 0) progress(trouble.message);
    if (worthOf(then.suite) <= best.worth) continue;
    suite = then.suite;
    best = { ...best, asOf, worth: worthOf(suite), gained: suite && sampleOfGain(today, suite) };
  }
  return { best, isFinal: Boolean(best.asOf || (isSettled && prepared)) };
}

async function worksAsWell(today: PreparedProject, patched: string, { gained = [], worth }: Choice): Promise<boolean> {
  if (gained.length > 0) {
    const inSample = lookupIn(await runSuite(today, patched, selectionOf(gained)));
    if (gained.some((test) => inSample(test).outcome !== "passed")) return false;
  }
  return worthOf(await runSuite(today, patched)) >= worth;
}

/** Sets up with the dependencies that suit the base. A patch that makes today's work as well is judged on today's. */
export async function prepareInItsTime(
  context: DatingContext,
  project: Project,
  { base, patched }: { base: string; patched?: string },
  prepareAsOf: Prepare,
): Promise<PreparedProject> {
  // Once, since a set-up that fails leaves nothing in the cache.
  const prepareToday = once(() => prepareAsOf());
  const prepare: Prepare = (asOf) => (asOf ? prepareAsOf(asOf) : prepareToday());
  const { trees, store, baseDates, defersDating } = context;
  const isUnlocked = project.manager?.resolvesAsOf?.(await treeFiles(trees, base, project.folder));
  const dates = (isUnlocked && (await baseDates?.())) || [];
  if (dates.length === 0) return prepare();
  const key = hashJson([VERSION, base, dates, project.folder, project.command.argv]);
  let best = await store.notes.get<Choice>(TOPIC, key);
  if (!best && defersDating && dates.every((date) => ageOf(date) <= OLD_MS)) {
    const today = await prepare().catch(ifUserError);
    if (today) return { ...today, isUndated: true };
  }
  if (!best) {
    const chosen = await choose(context, base, dates, prepare);
    if (chosen.isFinal) await store.notes.set(TOPIC, key, chosen.best);
    best = chosen.best;
  }
  if (!best.asOf || !patched || !best.setsUpToday) return prepare(best.asOf);
  const keyOfPatch = hashJson([key, patched]);
  const known = await store.notes.get<Pick<Choice, "asOf">>(TOPIC, keyOfPatch);
  if (known) return prepare(known.asOf);
  const today = await prepare().catch(ifUserError);
  const asOf = today && (await worksAsWell(today, patched, best)) ? undefined : best.asOf;
  if (today) await store.notes.set(TOPIC, keyOfPatch, { asOf });
  return prepare(asOf);
}
