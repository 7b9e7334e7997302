import { posix } from "node:path";
import { unique } from "../core/collections.js";
import { CONFIG_FILES, type Config, configDocument } from "../core/config.js";
import { parseYaml } from "../core/documents.js";
import { UserError } from "../core/errors.js";
import type { Plan } from "../core/evidence.js";
import { folderOf, isWithin, joinPaths, leavesRoot } from "../core/paths.js";
import { inFolder } from "../core/shell.js";
import type { InstallRules } from "../environments/install-rules.js";
import type { PackageManager } from "../environments/package-manager.js";
import { type Installation, severalManagers } from "../environments/several.js";
import { filesIn, type TreeFiles } from "../git/tree-files.js";
import type { Trees } from "../git/trees.js";
import { combinedRunner, ownersOf } from "./combined-runner.js";
import { type Codebase, installRulesOf, isCodeOf } from "./ecosystem.js";
import { type Found, findTests, type Scope } from "./find.js";
import { isTestStep, joinedPlans, type Step, type TestPlan } from "./plan.js";
import { combinedCommand } from "./run-plan.js";
import type { Runner, TestCommand } from "./runner.js";
import { withVariants } from "./variants.js";

/** How a repository is set up and tested. Several runners or package managers appear as one. */
export interface Project {
  config: Config;
  /** From the repository's root, which is "". */
  folder: string;
  runner: Runner;
  command: TestCommand;
  plan: Plan;
  /** The plan's checks, as shell lines for the project's folder. */
  checks: string[];
  /** Its builds and tests, as shell lines for the repository's root. */
  lines: string[];
  manager?: PackageManager;
  managerWhy?: string;
  /** Of every ecosystem, since a project's own set-up may use any. */
  installRules: readonly InstallRules[];
  /** Shell lines that fill the build cache. */
  warm?: string[];
}

export async function readConfig(trees: Trees, tree: string): Promise<Config> {
  for (const name of CONFIG_FILES) {
    const bytes = await trees.read(tree, name);
    if (bytes) return parseYaml(configDocument, name, bytes);
  }
  return configDocument.schema.parse({});
}

async function installationsOf(files: TreeFiles, roots: Found["roots"]): Promise<(Installation & { why: string })[]> {
  const distinct = new Map(roots.map((root) => [`${root.ecosystem.name} ${root.folder}`, root]));
  const found = [...distinct.values()].map(async ({ folder, ecosystem }) => {
    for (const manager of ecosystem.managers) {
      const why = await manager.detect(filesIn(files, folder));
      if (why) return [{ folder, manager, why }];
    }
    return [];
  });
  return (await Promise.all(found)).flat();
}

function commonFolder([first = "", ...rest]: readonly string[]): string {
  return rest.every((folder) => isWithin(folder, first)) ? first : commonFolder([folderOf(first), ...rest]);
}

function checkConfig(files: TreeFiles, { folder, junit, test }: Config): void {
  if (folder !== undefined && filesIn(files, joinPaths(folder)).paths.length === 0) {
    throw new UserError(configDocument.code, `repopilot.yaml: the base has no folder ${folder}.`, configDocument.hint);
  }
  if (junit && !test) {
    throw new UserError(
      configDocument.code,
      "repopilot.yaml: `junit` needs `test`, the command that writes it.",
      configDocument.hint,
    );
  }
}

/** The plan as data, for people and for the evidence. */
function described({ ecosystems }: Codebase, { steps, omissions }: TestPlan, changedPaths: readonly string[]): Plan {
  const nearest = changedPaths.flatMap((path) => {
    const language = ecosystems.find((each) => isCodeOf(each, path))?.name;
    const owners = language ? ownersOf(ecosystems, steps.filter(isTestStep), path) : [];
    return owners.filter(({ runner }) => runner.ecosystem === language);
  });
  return {
    steps: steps.map((step) => ({
      folder: step.folder,
      command: isTestStep(step) ? step.argv.join(" ") : step.line,
      kind: step.kind,
      ...(isTestStep(step) && nearest.includes(step) && { tests_changed_code: true }),
    })),
    omissions: [...new Map(omissions.map((each) => [each.what, each])).values()],
  };
}

/** A command at the top may run that of a project below, which then runs once. */
function withoutRepeats(found: readonly Found[]): Found[] {
  const keyOf = (step: Step) => JSON.stringify([step.folder, isTestStep(step) ? step.argv : step.line]);
  return found.map((each, index) => {
    const earlier = new Set(found.slice(0, index).flatMap(({ steps }) => steps.map(keyOf)));
    return each.steps.every((step) => earlier.has(keyOf(step))) ? { ...each, steps: [] } : each;
  });
}

/** Throws a `UserError` if there are no tests to run. */
export async function detectProject(codebase: Codebase, config: Config, scope: Scope = {}): Promise<Project> {
  const { files, ecosystems } = codebase;
  checkConfig(files, config);
  const { found: all, omissions } = await findTests(codebase, config, scope);
  const distinct = withoutRepeats(all);
  const found = config.test ? distinct : await Promise.all(distinct.map((each) => withVariants(each, scope.changes)));
  const plan = joinedPlans([...found, { omissions }]);
  if (!plan.steps.some(isTestStep) || plan.steps.some((step) => leavesRoot(step.folder))) {
    const names = ecosystems.flatMap(({ runners }) => runners.map(({ name }) => name));
    const hint = `RepoPilot looks for ${names.join(", ")}. \`test\` in repopilot.yaml names another command.`;
    throw new UserError("no-tests", "No test runner was found in the base.", hint);
  }
  const installations = await installationsOf(
    files,
    found.flatMap(({ roots }) => roots),
  );
  const stated = joinPaths(config.folder ?? "");
  const hasLines = config.setup || config.build || config.checks.length > 0;
  const folder = commonFolder([
    ...[...installations, ...plan.steps].map((each) => each.folder),
    ...(hasLines ? [stated] : []),
  ]);
  const below = <T extends { folder: string }>(each: T) => ({
    ...each,
    folder: posix.relative(`/${folder}`, `/${each.folder}`),
  });
  const lineIn = (step: { folder: string; line: string }) => inFolder(below(step).folder, step.line);
  const statedLine = (line: string) => lineIn({ folder: stated, line });
  const [only, ...others] = installations.map(below);
  return {
    config: {
      ...config,
      setup: config.setup?.map(statedLine),
      build: config.build?.map(statedLine),
      checks: config.checks.map(statedLine),
    },
    folder,
    runner: combinedRunner(codebase, plan, folder),
    command: combinedCommand(
      ecosystems,
      found.map(({ steps }) => steps.map(below)),
      unique(found.map(({ why }) => why)).join(", and "),
    ),
    plan: described(codebase, plan, scope.changedPaths ?? []),
    checks: plan.steps.flatMap((step) => (step.kind === "check" ? [lineIn(step)] : [])),
    lines: plan.steps.flatMap((step) => (step.kind === "check" ? [] : [inFolder(step.folder, step.line)])),
    manager: only && (others.length === 0 && only.folder === "" ? only.manager : severalManagers([only, ...others])),
    installRules: installRulesOf(ecosystems),
    managerWhy: unique(installations.map(({ why }) => why)).join(", and "),
    warm: plan.steps.filter(isTestStep).flatMap((step) => (step.warm ? [lineIn({ ...step, line: step.warm })] : [])),
  };
}
