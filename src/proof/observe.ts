// Runs the suites, and then whatever it takes to trust what they showed.
import { together, unique } from "../core/collections.js";
import type { Evidence, Suite, Suites } from "../core/evidence.js";
import type { Progress } from "../core/run.js";
import { isKnownCode } from "../ecosystems/ecosystems.js";
import type { Store } from "../store/store.js";
import { correctedBaseline } from "./baseline.js";
import { type Compared, compare } from "./compare.js";
import { gapsIn } from "./gaps.js";
import { isTooling } from "./importers.js";
import { editsOf, type Inspection, inspectPatch, type Patch } from "./inspection.js";
import type { PreparedProjects } from "./prepare.js";
import { rerun } from "./rerun.js";
import type { Rounds } from "./rounds.js";
import { runSuite } from "./run-suite.js";
import { type IdPattern, missingFrom, unstableIdsIn, withStableIds } from "./stable-ids.js";
import { runSuites } from "./suites.js";

/** No test command compiles these, whatever their files are called. */
const UNTESTED = /(^|\/)(benches|fuzz)\//;

interface Request {
  store: Store;
  progress: Progress;
  projects: PreparedProjects;
  patch: Patch;
  changedCode: string[];
}

export interface Observed {
  /** As they were given, and knowing which IDs are unstable. */
  projects: PreparedProjects;
  suites: Suites;
  compared: Compared[];
  inspection: Inspection;
  reruns: Pick<Evidence, "reruns" | "canaries">;
}

/** The source files that the patch adds or changes, less scripts and the like. */
export async function changedCodeOf({ trees, project, patched, files }: Patch): Promise<string[]> {
  const code = files.filter(
    ({ path, role, after }) => role === "source" && after && !UNTESTED.test(path) && isKnownCode(path),
  );
  const kept = await together(
    code.map(async ({ path }) => ((await isTooling(trees, project, patched, path)) ? [] : [path])),
  );
  return kept.flat();
}

/** Where two suites with the same tests give a file other IDs, the first runs that file again to tell why. */
async function findUnstableIds(projects: PreparedProjects, suites: Suites): Promise<IdPattern[]> {
  const { baseline, frozen, proposed, control } = suites;
  const pairs = [
    [projects.baseline, baseline, frozen === baseline ? proposed : frozen],
    [projects.control, control, proposed],
  ] as const;
  const found = pairs.map(async ([prepared, first, second]) => {
    if (!first || !second) return [];
    const withNew = new Set(missingFrom(first, second).map(({ file }) => file));
    const files = unique(missingFrom(second, first).map(({ file }) => file)).filter((file) => withNew.has(file));
    const own = { tests: first.tests.filter(({ file }) => files.includes(file)) };
    return files.length > 0 ? unstableIdsIn(own, await runSuite(prepared, first.tree, { files })) : [];
  });
  // The second pair has the patch's tests too, and so knows more of them to be stable.
  return (await together(found)).reverse().flat();
}

function mapSuites({ baseline, frozen, proposed, control }: Suites, change: (suite: Suite) => Suite): Suites {
  const changed = change(baseline);
  return {
    baseline: changed,
    frozen: frozen === baseline ? changed : change(frozen),
    proposed: proposed && change(proposed),
    control: control && change(control),
  };
}

async function examine(
  { progress, projects, patch }: Request,
  suites: Suites,
  compared: Compared[],
  ahead?: Rounds,
): Promise<Observed> {
  const isUsable = gapsIn(suites).length === 0;
  if (isUsable && compared.some(({ between }) => between)) progress("Running the fixed and broken tests again");
  const [reruns, inspection] = await together([
    rerun({ projects, patch, suites, ahead }, isUsable ? compared : []),
    inspectPatch(patch, compared, suites),
  ]);
  return { projects, suites, compared, inspection, reruns };
}

export async function observe(given: Request): Promise<Observed> {
  const { store, patch } = given;
  const first = await runSuites(store, given.projects, patch, given.changedCode);
  const isUsable = gapsIn(first.suites).length === 0;
  const unstableIds = isUsable ? await findUnstableIds(given.projects, first.suites) : [];
  const { baseline, frozen, proposed, control } = given.projects;
  const projects = {
    baseline: { ...baseline, unstableIds },
    frozen: { ...frozen, unstableIds },
    proposed: { ...proposed, unstableIds },
    control: { ...control, unstableIds },
  };
  const request = { ...given, projects };
  const suites = mapSuites(first.suites, (suite) => withStableIds(suite, unstableIds));
  const ahead = unstableIds.length === 0 ? first.ahead : undefined;
  const compared = compare(suites, editsOf(patch));
  const excused = isUsable ? compared.filter(({ kind }) => kind === "pre_existing") : [];
  // Side by side, since the baseline seldom needs correcting.
  const [observed, corrected] = await together([
    examine(request, suites, compared, ahead),
    correctedBaseline(projects.baseline, store, suites.baseline, excused, ahead?.onBase[0]),
  ]);
  if (!corrected) return observed;
  const again = mapSuites(suites, (suite) => (suite === suites.baseline ? corrected : suite));
  return examine(request, again, compare(again, editsOf(patch)));
}
