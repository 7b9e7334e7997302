// Sets a project up, for the base and for a patch that changes its dependencies or its test command.

import type { Config } from "../core/config.js";
import { ifUserError, UserError } from "../core/errors.js";
import type { Suites } from "../core/evidence.js";
import type { ProofOptions } from "../core/proof.js";
import type { Progress } from "../core/run.js";
import { firstLine } from "../core/text.js";
import { codebaseOf, isKnownCode } from "../ecosystems/ecosystems.js";
import { prepareEnvironment } from "../environments/environment.js";
import type { Trees } from "../git/trees.js";
import { bothTexts, type ChangedFile, changedFiles } from "../patch/changed-files.js";
import type { Scope } from "../project/find.js";
import { detectProject, type Project, readConfig } from "../project/project.js";
import { DEFAULT_LIMITS, type Sandbox } from "../sandbox/sandbox.js";
import type { Store } from "../store/store.js";
import { classify } from "./classify.js";
import { changedTestsOf, type Patch } from "./inspection.js";
import { type DatingContext, prepareInItsTime } from "./old-bases.js";
import { inProject } from "./roles.js";
import type { PreparedProject } from "./run-suite.js";

/** Where and how proofs are made. */
export interface ProofContext extends DatingContext {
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

async function configOf({ trees, options }: Pick<ProofContext, "trees" | "options">, base: string): Promise<Config> {
  const config = await readConfig(trees, base);
  return { ...config, test: options.test_command ?? config.test };
}

export async function projectOf(
  context: Pick<ProofContext, "trees" | "options">,
  base: string,
  scope?: Scope,
): Promise<Project> {
  return detectProject(await codebaseOf(context.trees, base), await configOf(context, base), scope);
}

/** Throws a `UserError` if set-up fails. */
export function prepareProject(
  context: ProofContext,
  project: Project,
  base: string,
  patched?: string,
): Promise<PreparedProject> {
  return prepareInItsTime(context, project, { base, patched }, (asOf) =>
    prepareAsOf(context, project, { base, manifests: base, asOf }),
  );
}

/** Sets up the base's code with the dependencies that `manifests` declares, so no patched code runs with the network. */
async function prepareAsOf(
  context: ProofContext,
  project: Project,
  { base, manifests, asOf }: { base: string; manifests: string; asOf?: string },
): Promise<PreparedProject> {
  const { trees, signal, options } = context;
  const changes = manifests === base ? [] : await trees.changes(base, manifests);
  const declared = changes.filter(({ path }) => project.manager?.isManifest(inProject(project, path) ?? path));
  const tree = await trees.withEntries(
    base,
    declared.map(({ path, after }) => [path, after]),
  );
  const environment = await prepareEnvironment({ ...context, ...project, tree, asOf });
  const limits = { ...DEFAULT_LIMITS, ...project.config.limits };
  return {
    trees,
    project,
    environment,
    sandbox: environment.sandbox,
    signal,
    limits: { ...limits, seconds: options.test_timeout_seconds ?? limits.seconds },
    hasStatedTime: (options.test_timeout_seconds ?? project.config.limits.seconds) !== undefined,
  };
}

function scopeOf(files: readonly ChangedFile[]): Scope {
  const changes = files
    .filter(({ path }) => isKnownCode(path))
    .map((file) => {
      const [before, after] = bothTexts(file);
      return { path: file.path, before, after };
    });
  return { changedPaths: files.map(({ path }) => path), changes };
}

export async function studyPatch(
  context: ProofContext,
  base: string,
  patched: string,
  whyNarrowed?: string,
): Promise<Patch> {
  const { trees, options } = context;
  const changed = await changedFiles(trees, base, patched);
  const project = await projectOf(context, base, { ...scopeOf(changed), whyNarrowed });
  const files = await classify(trees, project, patched, changed);
  const installs = options.allow_new_dependencies && files.some(({ dependencies }) => dependencies.length > 0);
  return { trees, project, base, patched, files, tests: await changedTestsOf(files), installs };
}

/** What each suite runs on. */
export type PreparedProjects = Record<keyof Suites, PreparedProject>;

export function mapProjects(projects: PreparedProjects, change: Partial<PreparedProject>): PreparedProjects {
  const baseline = { ...projects.baseline, ...change };
  return {
    baseline,
    frozen: projects.frozen === projects.baseline ? baseline : { ...projects.frozen, ...change },
    proposed: { ...projects.proposed, ...change },
    control: { ...projects.control, ...change },
  };
}

/** The project as the patch has it, if that can be read and is in the same folder. repopilot.yaml is still the base's. */
async function detectPatched(
  context: ProofContext,
  { trees, project, base, patched, files }: Patch,
  whyNarrowed?: string,
): Promise<Project | undefined> {
  const scope = { ...scopeOf(files), whyNarrowed };
  const found = await detectProject(await codebaseOf(trees, patched), await configOf(context, base), scope).catch(
    ifUserError,
  );
  return found?.folder === project.folder ? found : undefined;
}

async function patchedProject(context: ProofContext, patch: Patch, whyNarrowed?: string): Promise<Project> {
  const { project, files } = patch;
  if (!files.some(({ role }) => role === "configuration")) return project;
  const found = await detectPatched(context, patch, whyNarrowed);
  return found ? { ...project, runner: found.runner, command: found.command } : project;
}

/** The checks of the test command as the patch has it. If that cannot be read, they are the base's. */
export async function checksOfPatch(context: ProofContext, patch: Patch): Promise<string[]> {
  return ((await detectPatched(context, patch)) ?? patch.project).checks;
}

async function prepareProjects(context: ProofContext, patch: Patch, whyNarrowed?: string): Promise<PreparedProjects> {
  const { project, base, patched, installs } = patch;
  const baseline = await prepareProject(context, project, base, patched);
  const asOf = baseline.environment.record.dependencies_as_of;
  const installed = installs ? await prepareAsOf(context, project, { base, manifests: patched, asOf }) : baseline;
  const proposed = { ...installed, project: await patchedProject(context, patch, whyNarrowed) };
  // A patch that moves to another runner may take the base's out of its dependencies.
  const frozen = proposed.project.runner.name === project.runner.name ? installed : baseline;
  return { baseline, frozen, proposed, control: proposed };
}

/** Sets up every project of the repository or, if that fails, only those that a change concerns. */
async function widestThatSetsUp<Found, Prepared>(
  { signal }: ProofContext,
  find: (whyNarrowed?: string) => Promise<Found & { project: Project }>,
  setUp: (found: Found, whyNarrowed?: string) => Promise<Prepared>,
): Promise<Prepared> {
  const all = await find();
  try {
    return await setUp(all);
  } catch (error) {
    if (!(error instanceof UserError) || signal.aborted) throw error;
    const why = `The patch does not touch that project, and the whole repository could not be set up: ${firstLine(error.message)}`;
    const narrowed = await find(why);
    if (narrowed.project.plan.steps.length === all.project.plan.steps.length) throw error;
    return setUp(narrowed, why);
  }
}

/** For suites that need no more than the base's dependencies. Throws a `UserError` if set-up fails. */
export function prepareBase(
  context: ProofContext,
  base: string,
  changedPaths: readonly string[] = [],
): Promise<PreparedProject> {
  return widestThatSetsUp<{ project: Project }, PreparedProject>(
    context,
    async (whyNarrowed) => ({ project: await projectOf(context, base, { changedPaths, whyNarrowed }) }),
    ({ project }) => prepareProject(context, project, base),
  );
}

export function preparePatch(context: ProofContext, base: string, patched: string) {
  return widestThatSetsUp(
    context,
    (whyNarrowed) => studyPatch(context, base, patched, whyNarrowed),
    async (patch: Patch, whyNarrowed) => ({ patch, projects: await prepareProjects(context, patch, whyNarrowed) }),
  );
}
