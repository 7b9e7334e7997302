// Chooses the test command of one project.
import { isWithin, joinPaths } from "../core/paths.js";
import { filesIn, type TreeFiles } from "../git/tree-files.js";
import { type Chosen, customaryTests } from "./customary.js";
import type { Codebase, StatedCommand } from "./ecosystem.js";
import { hasResults, isTestStep, joinedPlans, planAsWritten, planOf, type TestPlan } from "./plan.js";
import type { Root } from "./roots.js";

async function suggested(codebase: Codebase, own: TreeFiles, root: Root): Promise<Chosen | undefined> {
  for (const runner of root.ecosystem.runners) {
    const suggestion = await runner.suggest(own);
    if (suggestion) return customaryTests(codebase, root, suggestion);
  }
  return customaryTests(codebase, root);
}

async function statedPlans(codebase: Codebase, { folder, ecosystem }: Root): Promise<(Chosen & StatedCommand)[]> {
  const stated = (await ecosystem.commands.stated?.(filesIn(codebase.files, folder))) ?? [];
  return Promise.all(
    stated.map(async (command) => ({ ...(await planOf(codebase, folder, command.line)), ...command })),
  );
}

/**
 * The project's first command, and beside it whichever gives per-test results if that one does not. `own` are the files
 * that no inner project has.
 */
async function ownTests(codebase: Codebase, root: Root, own: TreeFiles): Promise<Chosen | undefined> {
  const stated = await statedPlans(codebase, root);
  const [first] = stated;
  if (first && hasResults(first)) return first;
  const detailed = stated.find(hasResults) ?? (await suggested(codebase, own, root));
  if (!first) return detailed;
  const runsTests = first.steps.some(isTestStep);
  if (detailed) return { ...joinedPlans([runsTests ? first : { ...first, steps: [] }, detailed]), why: detailed.why };
  if (!runsTests)
    return root.folder === "" ? { ...(await planAsWritten(codebase, "", first.line)), why: first.why } : first;
  return { ...(await planAsWritten(codebase, root.folder, first.line)), why: first.why };
}

/** The members of a workspace whose own test command the root's does not reach. */
async function testsOfMembers(codebase: Codebase, root: Root, reached: TestPlan | undefined): Promise<Chosen[]> {
  const { files } = codebase;
  const steps = reached?.steps.filter(isTestStep) ?? [];
  const isReached = (member: string) =>
    steps.some(({ folder, kind, collects }) => {
      if (isWithin(folder, member)) return true;
      const inside = isWithin(member, folder) && kind === "per-test" ? filesIn(files, folder).paths : [];
      return inside.some((path) => isWithin(joinPaths(folder, path), member) && collects(path));
    });
  const members = (await root.ecosystem.packages?.members?.(files, root.folder)) ?? [];
  const plans = members
    .filter((member) => !isReached(member))
    .map(async (folder) => (await statedPlans(codebase, { ...root, folder })).slice(0, 1));
  return (await Promise.all(plans)).flat().filter((plan) => plan.steps.some(isTestStep) || plan.omissions.length > 0);
}

/** The names of the patch's files count, since it may bring the project's first test. */
export async function testsOfRoot(
  codebase: Codebase,
  root: Root,
  roots: readonly Root[],
  changedPaths: readonly string[] = [],
): Promise<Chosen | undefined> {
  const { files } = codebase;
  const inner = roots.filter(
    (other) =>
      other !== root &&
      other.ecosystem === root.ecosystem &&
      isWithin(other.folder, root.folder) &&
      !/(^|\/)tests?$/.test(other.folder),
  );
  const all = filesIn({ ...files, paths: [...files.paths, ...changedPaths] }, root.folder);
  const paths = all.paths.filter((path) => !inner.some(({ folder }) => isWithin(joinPaths(root.folder, path), folder)));
  const own = await ownTests(codebase, root, { ...all, paths });
  const members = await testsOfMembers(codebase, root, own);
  if (members.length === 0) return own;
  return { ...joinedPlans([own ?? {}, ...members]), why: own?.why ?? "the workspace's packages have test scripts" };
}
