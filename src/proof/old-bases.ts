// Without a lock file, a base gets today's dependencies. If it does badly on those, it gets the ones of its own time.
import { ifUserError } from "../core/errors.js";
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
import { type PreparedProject, runSuite } from "./run-suite.js";

const TOPIC = "dependencies-as-of";
const OLD_MS = 365 * DAY_MS;

export interface DatingContext {
  trees: Trees;
  store: Store;
  progress: Progress;
  /** See `datesOf`. */
  baseDates?(): Promise<string[]>;
}

type Prepare = (asOf?: string) => Promise<PreparedProject>;

function passesIn(suite: Suite | undefined): number {
  return suite && !gapIn(suite, "") ? suite.tests.filter(({ outcome }) => outcome === "passed").length : 0;
}

/** `today` is undefined if set-up failed. In a recent base, a test that merely fails is likelier to show a bug. */
export function mayDoBetter(today: Suite | undefined, ageMs: number): boolean {
  if (today?.limit === "time") return false;
  if (!today || passesIn(today) === 0 || today.load_errors.length > 0) return true;
  return ageMs > OLD_MS && hasFailures(today);
}

/** The date, if any, to resolve dependencies as of. A patch that makes today's work as well is judged on today's. */
export async function dateOfDependencies(
  { trees, store, progress, baseDates }: DatingContext,
  project: Project,
  { base, patched }: { base: string; patched?: string },
  prepare: Prepare,
): Promise<string | undefined> {
  if (!project.manager?.resolvesAsOf?.(await treeFiles(trees, base, project.folder))) return undefined;
  const dates = (await baseDates?.()) ?? [];
  if (dates.length === 0) return undefined;
  const key = hashJson([VERSION, base, dates, project.folder, project.command.argv]);
  const attempt = async (asOf?: string) => {
    const prepared = await prepare(asOf).catch(ifUserError);
    return { prepared, suite: prepared && (await baselineOf(prepared, store, base)) };
  };

  let best = await store.notes.get<{ asOf?: string; passes: number; setsUpToday: boolean }>(TOPIC, key);
  if (!best) {
    let { suite, prepared } = await attempt();
    best = { passes: passesIn(suite), setsUpToday: prepared !== undefined };
    let isSettled = true;
    for (const asOf of dates) {
      if (!mayDoBetter(suite, Date.now() - Date.parse(asOf))) continue;
      progress(`Trying the dependencies of ${asOf.slice(0, 10)}`);
      const then = await attempt(asOf);
      // The registry may merely have been out of reach.
      isSettled = then.prepared !== undefined;
      if (passesIn(then.suite) <= best.passes) continue;
      suite = then.suite;
      best = { ...best, asOf, passes: passesIn(suite) };
    }
    if (best.asOf || (isSettled && prepared)) await store.notes.set(TOPIC, key, best);
  }
  if (!best.asOf || !patched || !best.setsUpToday) return best.asOf;
  const today = await prepare().catch(ifUserError);
  return today && passesIn(await runSuite(today, patched)) >= best.passes ? undefined : best.asOf;
}
