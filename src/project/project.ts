import { posix } from "node:path";
import { unique } from "../core/collections.js";
import { CONFIG_FILES, type Config, configDocument } from "../core/config.js";
import { parseYaml } from "../core/documents.js";
import { UserError } from "../core/errors.js";
import { folderOf, isWithin, joinPaths, leavesRoot } from "../core/paths.js";
import { inFolder } from "../core/shell.js";
import { packageManagers } from "../ecosystems/package-managers.js";
import { runners } from "../ecosystems/runners.js";
import type { PackageManager } from "../environments/package-manager.js";
import { type Installation, severalManagers } from "../environments/several.js";
import { filesIn, type TreeFiles, treeFiles } from "../git/tree-files.js";
import type { Trees } from "../git/trees.js";
import { type Found, findTests } from "./find.js";
import { combinedCommand, combinedRunner } from "./run-plan.js";
import type { Runner, TestCommand } from "./runner.js";

/** How a repository is set up and tested. Several runners or package managers appear as one. */
export interface Project {
  config: Config;
  /** From the repository's root, which is "". */
  folder: string;
  runner: Runner;
  command: TestCommand;
  manager?: PackageManager;
  managerWhy?: string;
  /** Shell lines that fill the build cache. */
  warm?: string[];
  /** For `doctor`: what the test scripts run first, and what of theirs is not run. */
  scripts?: { builds: string[]; leftOut: string[] };
}

export async function readConfig(trees: Trees, tree: string): Promise<Config> {
  for (const name of CONFIG_FILES) {
    const bytes = await trees.read(tree, name);
    if (bytes) return parseYaml(configDocument, name, bytes);
  }
  return configDocument.schema.parse({});
}

async function installationsOf(files: TreeFiles, roots: Found["roots"]): Promise<(Installation & { why: string })[]> {
  const distinct = new Map(roots.map((root) => [`${root.ecosystem} ${root.folder}`, root]));
  const found = [...distinct.values()].map(async ({ folder, ecosystem }) => {
    for (const manager of packageManagers.filter((each) => each.ecosystem === ecosystem)) {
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

/** `changedPaths` are the patch's, if there is one yet. Throws a `UserError` if there are no tests to run. */
export async function detectProject(
  trees: Trees,
  tree: string,
  config: Config,
  changedPaths: readonly string[] = [],
): Promise<Project> {
  const files = await treeFiles(trees, tree);
  checkConfig(files, config);
  const found = await findTests(files, config, changedPaths);
  const parts = found.flatMap((each) => each.parts);
  const builds = found.flatMap((each) => each.builds);
  if (parts.length === 0 || [...parts, ...builds].some((each) => leavesRoot(each.folder))) {
    const hint = `RepoPilot looks for ${runners.map(({ name }) => name).join(", ")}. \`test\` in repopilot.yaml names another command.`;
    throw new UserError("no-tests", "No test runner was found in the base.", hint);
  }
  const installations = await installationsOf(
    files,
    found.flatMap(({ roots }) => roots),
  );
  const stated = joinPaths(config.folder ?? "");
  const hasLines = config.setup || config.build || config.checks.length > 0;
  const folder = commonFolder([
    ...[...installations, ...parts, ...builds].map((each) => each.folder),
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
    runner: combinedRunner(parts.map(below), config.test),
    command: combinedCommand(parts.map(below), builds.map(lineIn), unique(found.map(({ why }) => why)).join(", and ")),
    manager: only && (others.length === 0 && only.folder === "" ? only.manager : severalManagers([only, ...others])),
    managerWhy: unique(installations.map(({ why }) => why)).join(", and "),
    warm: parts.flatMap((part) => (part.warm ? [lineIn({ folder: part.folder, line: part.warm })] : [])),
    scripts: { builds: builds.map(lineIn), leftOut: unique(found.flatMap(({ leftOut }) => leftOut)) },
  };
}
