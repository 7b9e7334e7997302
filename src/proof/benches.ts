// Sets a project up, for the base and for a patch that changes its dependencies or its test command.

import type { Config } from "../core/config.js";
import { ifUserError } from "../core/errors.js";
import type { Suites } from "../core/evidence.js";
import type { ProofOptions } from "../core/proof.js";
import type { Progress } from "../core/run.js";
import { prepareEnvironment } from "../environments/environment.js";
import type { Trees } from "../git/trees.js";
import { changedFiles } from "../patch/changed-files.js";
import { detectProject, type Project, readConfig } from "../runners/project.js";
import { DEFAULT_LIMITS, type Sandbox } from "../sandbox/sandbox.js";
import type { Store } from "../store/store.js";
import type { Bench } from "./bench.js";
import { classify } from "./classify.js";
import { changedTestsOf, type Patch } from "./reading.js";
import { inProject } from "./roles.js";

/** Where and how proofs are made. */
export interface Lab {
  trees: Trees;
  store: Store;
  sandbox: Sandbox;
  /** Where sealed environments are kept. */
  cacheFolder: string;
  userEnv: NodeJS.ProcessEnv;
  options: ProofOptions;
  progress: Progress;
  signal: AbortSignal;
}

async function configOf({ trees, options }: Lab, base: string): Promise<Config> {
  const config = await readConfig(trees, base);
  return { ...config, test: options.test_command ?? config.test };
}

export async function projectOf(lab: Lab, base: string, changedPaths: readonly string[] = []): Promise<Project> {
  return detectProject(lab.trees, base, await configOf(lab, base), changedPaths);
}

/**
 * Sets up the base's code with the dependencies that `manifests` declares, so no patched code runs with the network.
 * Throws a `UserError` if set-up fails.
 */
export async function openBench(lab: Lab, project: Project, base: string, manifests = base): Promise<Bench> {
  const { trees, sandbox, signal, options } = lab;
  const changes = manifests === base ? [] : await trees.changes(base, manifests);
  const declared = changes.filter(({ path }) => project.manager?.isManifest(inProject(project, path) ?? path));
  const tree = await trees.withEntries(
    base,
    declared.map(({ path, after }) => [path, after]),
  );
  const environment = await prepareEnvironment({ ...lab, ...project, tree });
  const limits = { ...DEFAULT_LIMITS, ...project.config.limits };
  return {
    trees,
    project,
    environment,
    sandbox,
    signal,
    limits: { ...limits, seconds: options.test_timeout_seconds ?? limits.seconds },
  };
}

export async function studyPatch(lab: Lab, base: string, patched: string): Promise<Patch> {
  const { trees, options } = lab;
  const changed = await changedFiles(trees, base, patched);
  const paths = changed.map(({ path }) => path);
  const project = await projectOf(lab, base, paths);
  const files = await classify(trees, project, patched, changed);
  const installs = options.allow_new_dependencies && files.some(({ dependencies }) => dependencies.length > 0);
  return { trees, project, base, patched, files, tests: await changedTestsOf(files), installs };
}

/** What each suite runs on. */
export type Benches = Record<keyof Suites, Bench>;

/** As the patch has it, if that is in the same folder. repopilot.yaml is still the base's. */
async function patchedProject(lab: Lab, { trees, project, base, patched, files }: Patch): Promise<Project> {
  if (!files.some(({ role }) => role === "configuration")) return project;
  const paths = files.map(({ path }) => path);
  const found = await detectProject(trees, patched, await configOf(lab, base), paths).catch(ifUserError);
  return found?.folder === project.folder ? { ...project, runner: found.runner, command: found.command } : project;
}

export async function openBenches(lab: Lab, patch: Patch): Promise<Benches> {
  const { project, base, patched, installs } = patch;
  const baseline = await openBench(lab, project, base);
  const installed = installs ? await openBench(lab, project, base, patched) : baseline;
  const proposed = { ...installed, project: await patchedProject(lab, patch) };
  // A patch that moves to another runner may take the base's out of its dependencies.
  const frozen = proposed.project.runner.name === project.runner.name ? installed : baseline;
  return { baseline, frozen, proposed, control: proposed };
}
