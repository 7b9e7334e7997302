import { posix } from "node:path";
import { CONFIG_FILES, type Config, configDocument } from "../core/config.js";
import { parseYaml } from "../core/documents.js";
import { UserError } from "../core/errors.js";
import type { PackageManager } from "../environments/package-manager.js";
import { packageManagers } from "../environments/package-managers.js";
import { type TreeFiles, treeFiles } from "../git/tree-files.js";
import type { Trees } from "../git/trees.js";
import type { Runner, TestCommand } from "./runner.js";
import { runners } from "./runners.js";

/** How a repository is set up and tested. */
export interface Project {
  config: Config;
  /** From the repository's root, which is "". */
  folder: string;
  runner: Runner;
  command: TestCommand;
  manager?: PackageManager;
  managerWhy?: string;
}

export async function readConfig(trees: Trees, tree: string): Promise<Config> {
  for (const name of CONFIG_FILES) {
    const bytes = await trees.read(tree, name);
    if (bytes) return parseYaml(configDocument, name, bytes);
  }
  return configDocument.schema.parse({});
}

async function detectManager(files: TreeFiles, runner: Runner): Promise<Pick<Project, "manager" | "managerWhy">> {
  for (const manager of packageManagers.filter(({ ecosystem }) => ecosystem === runner.ecosystem)) {
    const managerWhy = await manager.detect(files);
    if (managerWhy) return { manager, managerWhy };
  }
  return {};
}

/** `changedPaths` are the patch's, if there is one yet. Throws a `UserError` if there are no tests to run. */
export async function detectProject(
  trees: Trees,
  tree: string,
  config: Config,
  _changedPaths: readonly string[] = [],
): Promise<Project> {
  const folder = posix.normalize(config.folder ?? ".").replace(/^\.\/?$|\/$/, "");
  const files = await treeFiles(trees, tree, folder);
  for (const runner of runners) {
    const command = await runner.detect(files, config);
    if (command) return { config, folder, runner, command, ...(await detectManager(files, runner)) };
  }
  const hint = `RepoPilot looks for ${runners.map(({ name }) => name).join(", ")}. \`test\` in repopilot.yaml names another command.`;
  throw new UserError("no-tests", "No test runner was found in the base.", hint);
}
