// Chooses the test commands of a repository: those of every project in it.
import type { Config } from "../core/config.js";
import type { Omission } from "../core/evidence.js";
import { isWithin, joinPaths } from "../core/paths.js";
import { type Chosen, testTask } from "./customary.js";
import type { Codebase, Ecosystem } from "./ecosystem.js";
import { hasResults, isTestStep, planAsWritten, planOf } from "./plan.js";
import { testsOfRoot } from "./root-tests.js";
import { concernedRoots, isAside, type Root, rootsIn } from "./roots.js";
import type { Change } from "./runner.js";
import { programOf, startIn } from "./shell/calls.js";
import { callsIn } from "./shell/follow.js";

export interface Found extends Chosen {
  /** Where dependencies are installed for it. */
  roots: Pick<Root, "folder" | "ecosystem">[];
}

export interface Scope {
  /** The patch's, if there is one yet. */
  changedPaths?: readonly string[];
  /** The texts of those that are code. */
  changes?: readonly Change[];
  /** Why the projects that the patch does not concern are left out, if they are. */
  whyNarrowed?: string;
}

/** The root that installs for a folder: the innermost of its ecosystem around it. */
function rootFor(roots: readonly Root[], folder: string, ecosystem: Ecosystem): Found["roots"][number] {
  const around = roots.findLast(
    (root) => root.ecosystem === ecosystem && root.manifests.length > 0 && isWithin(folder, root.folder),
  );
  return around ?? { folder, ecosystem };
}

/** A command may start the runners of other ecosystems, or in other projects' folders. */
function rootsOfRunners({ ecosystems }: Codebase, roots: readonly Root[], { steps }: Chosen): Found["roots"] {
  return steps
    .filter(isTestStep)
    .flatMap(({ folder, runner }) =>
      ecosystems.filter(({ name }) => name === runner.ecosystem).map((each) => rootFor(roots, folder, each)),
    );
}

async function statedTests(codebase: Codebase, roots: readonly Root[], line: string, config: Config): Promise<Found> {
  const folder = joinPaths(config.folder ?? "");
  const why = "that is the stated test command";
  const plan = { ...(await planOf(codebase, folder, line)), why };
  const isTakenApart = hasResults(plan) && !config.junit;
  const calls = await Promise.all(
    [...(isTakenApart ? [] : (config.setup ?? [])), line].map((each) => callsIn(codebase, each, startIn(folder))),
  );
  const started = calls
    .flat()
    .flatMap((call) =>
      codebase.ecosystems
        .filter(({ commands }) => commands.programs?.test(programOf(call.words)))
        .map((ecosystem) => rootFor(roots, call.folder, ecosystem)),
    );
  if (isTakenApart) return { ...plan, roots: [...rootsOfRunners(codebase, roots, plan), ...started] };
  const run = config.junit ? (await import("./results/junit.js")).junitRun(line, config.junit) : undefined;
  const here = roots.filter((root) => root.folder === folder && root.manifests.length > 0);
  return { ...(await planAsWritten(codebase, folder, line, run)), why, roots: [...here, ...started] };
}

/** `folder` may be a member of a workspace, whose root then installs for it. */
async function testsInFolder(codebase: Codebase, roots: readonly Root[], folder: string): Promise<Found[]> {
  const found = codebase.ecosystems.map(async (ecosystem) => {
    const tests = await testsOfRoot(codebase, { folder, ecosystem, manifests: [] }, []);
    return tests ? [{ ...tests, roots: [rootFor(roots, folder, ecosystem)] }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Examples and the like are tested when the patch touches them, or when nothing else has tests. */
function mainRoots(tested: readonly Root[], top: string, changedPaths: readonly string[]): Root[] {
  const isMain = (root: Root) => root.folder === top || !isAside(root);
  const isTouched = ({ folder, ecosystem }: Root) =>
    changedPaths.some((path) => isWithin(path, folder)) &&
    !(ecosystem.files.needsNoManifest && /(^|\/)tests?(\/|$)/.test(folder));
  return tested.some(isMain) ? tested.filter((root) => isMain(root) || isTouched(root)) : [...tested];
}

export async function findTests(
  codebase: Codebase,
  config: Config,
  { changedPaths = [], whyNarrowed }: Scope,
): Promise<{ found: Found[]; omissions: Omission[] }> {
  const all = await rootsIn(codebase);
  const top = joinPaths(config.folder ?? "");
  if (config.test) return { found: [await statedTests(codebase, all, config.test, config)], omissions: [] };
  const within = all.filter((root) => isWithin(root.folder, top));
  if (config.folder !== undefined && !within.some((root) => root.folder === top)) {
    const found = await testsInFolder(codebase, all, top);
    if (found.length > 0) return { found, omissions: [] };
  }
  const plans = new Map(
    await Promise.all(
      within.map(async (root) => [root, await testsOfRoot(codebase, root, within, changedPaths)] as const),
    ),
  );
  const tested = within.filter((root) => plans.get(root)?.steps.some(isTestStep));
  const task = tested.length === 0 ? await testTask(codebase, top) : undefined;
  if (task)
    return {
      found: [{ ...task, roots: within.filter((root) => root.folder === top && root.manifests.length > 0) }],
      omissions: [],
    };
  const main = mainRoots(tested, top, changedPaths);
  const concerned = await concernedRoots(codebase, main, changedPaths);
  const outermost = main.filter(
    (root) => !main.some(({ folder }) => folder !== root.folder && isWithin(root.folder, folder)),
  );
  const chosen = whyNarrowed === undefined ? main : concerned.length > 0 ? concerned : outermost;
  const omissionOf = (root: Root): Omission => ({
    what: `the ${root.ecosystem.name} tests in ${root.folder || "the top folder"}`,
    why: main.includes(root)
      ? (whyNarrowed ?? "")
      : "They are an example's or the like, which the patch does not touch.",
    is_test: main.includes(root),
  });
  return {
    found: chosen.flatMap((root) => {
      const plan = plans.get(root);
      return plan ? [{ ...plan, roots: [root, ...rootsOfRunners(codebase, all, plan)] }] : [];
    }),
    omissions: [
      ...tested.filter((root) => !chosen.includes(root) && !isRunFromOutside(root, chosen)).map(omissionOf),
      ...within
        .filter((root) => !tested.includes(root) && !isAside(root))
        .flatMap((root) => plans.get(root)?.omissions ?? []),
    ],
  };
}

/** A list of requirements in the test folder makes no project of it. */
function isRunFromOutside({ folder, ecosystem }: Root, chosen: readonly Root[]): boolean {
  return (
    /(^|\/)tests?(\/|$)/.test(folder) &&
    chosen.some((outer) => outer.ecosystem === ecosystem && isWithin(folder, outer.folder))
  );
}
