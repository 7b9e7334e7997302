// Sets a project up, for the base and for a patch that changes its dependencies or its test command.

import { UserError } from "../core/errors.js";
import type { Suites } from "../core/evidence.js";
import type { ProofOptions } from "../core/proof.js";
import type { Progress } from "../core/run.js";
import { firstLine } from "../core/text.js";
import { prepareEnvironment } from "../environments/environment.js";
import type { Trees } from "../git/trees.js";
import type { Project } from "../project/project.js";
import { DEFAULT_LIMITS, type Sandbox } from "../sandbox/sandbox.js";
import type { Store } from "../store/store.js";
import { patchedProject, projectOf, studyPatch } from "./detect.js";
import type { Patch } from "./inspection.js";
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
