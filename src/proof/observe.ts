// Runs the suites, and then whatever it takes to trust what they showed.
import { together, unique } from "../core/collections.js";
import type { Evidence, Suite, Suites } from "../core/evidence.js";
import { isKnownCode } from "../ecosystems/ecosystems.js";
import { correctedBaseline } from "./baseline.js";
import { type Compared, compare } from "./compare.js";
import { gapsIn } from "./gaps.js";
import { isTooling } from "./importers.js";
import { editsOf, type Inspection, inspectPatch, type Patch } from "./inspection.js";
import { mapProjects, type PreparedProjects } from "./prepare.js";
import { rerun } from "./rerun.js";
import type { Rounds } from "./rounds.js";
import { runSuite } from "./run-suite.js";
import { type IdPattern, missingFrom, unstableIdsIn, withStableIds } from "./stable-ids.js";
import { runSuites, type SuitesRequest } from "./suites.js";

/** No test command compiles these, whatever their files are called. */
const UNTESTED = /(^|\/)(benches|fuzz)\//;

export interface Observed {
  /** As they were given, and knowing which IDs are unstable. */
  projects: PreparedProjects;
  /** All but the checks and the hidden tests. */
  evidence: Evidence;
  compared: Compared[];
  inspection: Inspection;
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
  { progress, projects, patch }: SuitesRequest,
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
  return { projects, compared, inspection, evidence: { plan: patch.project.plan, suites, ...reruns } };
}

/** Fixes that rest on a failure in a traced baseline which no other run has shown. Tracing may be its cause. */
function unconfirmedFixes({ evidence: { suites, reruns }, compared }: Observed): Compared[] {
  const unsteady = new Set(reruns.filter(({ steady_on_base }) => !steady_on_base).map(({ id }) => id));
  const fixed = compared.filter(({ kind, between }) => kind === "fixed" && between?.[0] === "baseline");
  return suites.baseline.is_traced ? fixed.filter(({ id, failure }) => failure?.loadError || unsteady.has(id)) : [];
}

export async function observe(given: SuitesRequest): Promise<Observed> {
  const { store, patch } = given;
  const first = await runSuites(given);
  const isUsable = gapsIn(first.suites).length === 0;
  const unstableIds = isUsable ? await findUnstableIds(given.projects, first.suites) : [];
  const projects = mapProjects(given.projects, { unstableIds });
  const request = { ...given, projects };
  const suites = mapSuites(first.suites, (suite) => withStableIds(suite, unstableIds));
  const ahead = unstableIds.length === 0 ? first.ahead : undefined;
  const compared = compare(suites, editsOf(patch));
  const excused = isUsable ? compared.filter(({ kind }) => kind === "pre_existing") : [];
  // Side by side, since the baseline seldom needs correcting.
  const [observed, forExcuses] = await together([
    examine(request, suites, compared, ahead),
    correctedBaseline(projects.baseline, store, suites.baseline, excused, ahead?.onBase[0]),
  ]);
  const corrected =
    forExcuses ??
    (await correctedBaseline(projects.baseline, store, suites.baseline, isUsable ? unconfirmedFixes(observed) : []));
  if (!corrected) return observed;
  const again = mapSuites(suites, (suite) => (suite === suites.baseline ? corrected : suite));
  return examine(request, again, compare(again, editsOf(patch)));
}
