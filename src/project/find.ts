// Chooses the test commands of a repository.
import type { Config } from "../core/config.js";
import { isWithin, joinPaths } from "../core/paths.js";
import { exitCodeOnly, plainRunner } from "../ecosystems/generic/runner.js";
import { readPackageJson } from "../ecosystems/node/managers/package-json.js";
import { workspaceMembers } from "../ecosystems/node/managers/workspaces.js";
import { runners } from "../ecosystems/runners.js";
import type { Ecosystem } from "../environments/package-manager.js";
import type { TreeFiles } from "../git/tree-files.js";
import { filesIn } from "../git/tree-files.js";
import { planOf, startIn, type TestPlan } from "./plan.js";
import { concernedRoots, isAside, type Root, rootsIn, unaffectedMembers } from "./roots.js";
import { programOf } from "./shell/calls.js";
import { callsIn } from "./shell/follow.js";

export interface Found extends TestPlan {
  /** Where dependencies are installed for it. */
  roots: Pick<Root, "folder" | "ecosystem">[];
  why: string;
}

const PROGRAMS: ReadonlyArray<readonly [Ecosystem, RegExp]> = [
  ["python", /^(python[\d.]*|pytest|pip3?|uv|poetry)$/],
  ["node", /^(node|np[mx]|pnpm|yarn)$/],
  ["go", /^go$/],
  ["rust", /^cargo$/],
];

const hasResults = ({ parts }: TestPlan) => parts.some(({ runner }) => runner !== plainRunner);

/** A line with no known runner in it runs as written. */
function asOneCommand(files: TreeFiles, folder: string, line: string): TestPlan {
  const part = { ...exitCodeOnly(line, filesIn(files, folder)), folder, runner: plainRunner, argv: [line] };
  return { builds: [], parts: [part], leftOut: [] };
}

async function suggested(
  files: TreeFiles,
  own: TreeFiles,
  { folder, ecosystem }: Omit<Root, "manifests">,
): Promise<Omit<Found, "roots"> | undefined> {
  for (const runner of runners.filter((each) => each.ecosystem === ecosystem)) {
    const suggestion = await runner.suggest(own);
    if (suggestion) return { ...(await planOf(files, folder, suggestion.line)), why: suggestion.why };
  }
  return undefined;
}

async function scripted(files: TreeFiles, folder: string): Promise<Omit<Found, "roots"> | undefined> {
  const own = filesIn(files, folder);
  const { scripts } = readPackageJson(await own.text("package.json"));
  const isWorkspace = (await workspaceMembers(own)).length > 0;
  const stated = ["test", "test:unit", "test:ci", "unit"].filter(
    (name) => scripts[name] && !scripts[name].includes("no test specified"),
  );
  const choices = [
    ...stated.map((name) => ({ line: `npm run ${name}`, why: `the ${name} script is \`${scripts[name]}\`` })),
    ...(isWorkspace ? [{ line: "npm test --workspaces", why: "the workspace's packages have test scripts" }] : []),
  ];
  for (const { line, why } of choices) {
    const plan = await planOf(files, folder, line);
    if (hasResults(plan)) return { ...plan, why };
  }
  const [first] = choices;
  return first && stated.length > 0 ? { ...asOneCommand(files, folder, first.line), why: first.why } : undefined;
}

/** The names of the patch's files count, since it may bring the project's first test. */
async function testsOfRoot(
  files: TreeFiles,
  root: Root,
  roots: readonly Root[],
  changedPaths: readonly string[] = [],
): Promise<Found | undefined> {
  const inner = roots.filter(
    (other) =>
      other !== root &&
      other.ecosystem === root.ecosystem &&
      isWithin(other.folder, root.folder) &&
      !/(^|\/)tests?$/.test(other.folder),
  );
  const all = filesIn({ ...files, paths: [...files.paths, ...changedPaths] }, root.folder);
  const own = {
    ...all,
    paths: all.paths.filter((path) => !inner.some(({ folder }) => isWithin(joinPaths(root.folder, path), folder))),
  };
  const byScript = root.ecosystem === "node" ? await scripted(files, root.folder) : undefined;
  const found = byScript && hasResults(byScript) ? byScript : ((await suggested(files, own, root)) ?? byScript);
  return found && { ...found, roots: [root] };
}

/** The root that installs for a folder: the innermost of its ecosystem around it. */
function rootFor(roots: readonly Root[], folder: string, ecosystem: Ecosystem): Found["roots"][number] {
  const around = roots.findLast(
    (root) => root.ecosystem === ecosystem && root.manifests.length > 0 && isWithin(folder, root.folder),
  );
  return around ?? { folder, ecosystem };
}

async function statedTests(
  files: TreeFiles,
  roots: readonly Root[],
  folder: string,
  line: string,
  config: Config,
): Promise<Found> {
  const plan = await planOf(files, folder, line);
  const why = "that is the stated test command";
  if (hasResults(plan) && !config.junit) {
    const needed = plan.parts.flatMap((part) =>
      part.runner.ecosystem ? [rootFor(roots, part.folder, part.runner.ecosystem)] : [],
    );
    return { ...plan, why, roots: needed };
  }
  const programs = (await callsIn(files, [...(config.setup ?? []), line].join("\n"), startIn(folder))).map(
    ({ words }) => programOf(words),
  );
  const ecosystems = [
    ...roots.filter((root) => root.folder === folder && root.manifests.length > 0).map(({ ecosystem }) => ecosystem),
    ...PROGRAMS.filter(([, name]) => programs.some((program) => name.test(program))).map(([ecosystem]) => ecosystem),
  ];
  const whole = asOneCommand(files, folder, line);
  const parts = config.junit
    ? [
        {
          ...(await import("./results/junit.js")).junitCommand(line, config.junit, filesIn(files, folder)),
          folder,
          runner: plainRunner,
          argv: [line],
        },
      ]
    : whole.parts;
  return { ...whole, parts, why, roots: ecosystems.map((ecosystem) => rootFor(roots, folder, ecosystem)) };
}

/** `folder` may be a member of a workspace, whose root then installs for it. */
async function testsInFolder(files: TreeFiles, roots: readonly Root[], folder: string): Promise<Found[]> {
  const found = PROGRAMS.map(async ([ecosystem]) => {
    const tests = await testsOfRoot(files, { folder, ecosystem, manifests: [] }, []);
    return tests ? [{ ...tests, roots: [rootFor(roots, folder, ecosystem)] }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function withoutUnaffected(files: TreeFiles, found: Found, paths: readonly string[]): Promise<Found> {
  const [root] = found.roots;
  const unaffected = root?.ecosystem === "node" ? await unaffectedMembers(files, root.folder, paths) : [];
  const narrowed = { ...found, parts: found.parts.filter(({ folder }) => !unaffected.includes(folder)) };
  return hasResults(narrowed) ? narrowed : found;
}

/** With no changed paths, or none that concerns a project with tests, the outermost projects stand for the repository. */
export async function findTests(files: TreeFiles, config: Config, changedPaths: readonly string[]): Promise<Found[]> {
  const all = await rootsIn(files);
  const folder = joinPaths(config.folder ?? "");
  if (config.test) return [await statedTests(files, all, folder, config.test, config)];
  const within = all.filter((root) => isWithin(root.folder, folder));
  if (config.folder !== undefined && !within.some((root) => root.folder === folder)) {
    const found = await testsInFolder(files, all, folder);
    if (found.length > 0) return found;
  }
  const main = within.filter((root) => root.folder === folder || !isAside(root));
  for (const roots of [main, within]) {
    const tests = new Map(
      await Promise.all(
        roots.map(async (root) => [root, await testsOfRoot(files, root, within, changedPaths)] as const),
      ),
    );
    const foundIn = (list: readonly Root[]) => list.flatMap((root) => tests.get(root) ?? []);
    const tested = roots.filter((root) => tests.get(root));
    const declared = tested.filter(({ manifests }) => manifests.length > 0);
    const outermost = declared.filter(
      (root) => !declared.some((other) => other.folder !== root.folder && isWithin(root.folder, other.folder)),
    );
    const concerned = await concernedRoots(files, roots, changedPaths, (root) => tested.includes(root));
    const choices = [concerned, outermost, tested].map(foundIn);
    const chosen = choices.find((found) => found.length > 0);
    if (chosen) return Promise.all(chosen.map((found) => withoutUnaffected(files, found, changedPaths)));
  }
  return [];
}
