import { together } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import type { Evidence, Suite, Suites } from "../core/evidence.js";
import { type Judgement, type ProofOptions, withoutTests } from "../core/proof.js";
import type { Progress } from "../core/run.js";
import { prepareEnvironment } from "../environments/environment.js";
import type { Trees } from "../git/trees.js";
import { changedFiles } from "../patch/changed-files.js";
import { detectProject, type Project, readConfig } from "../runners/project.js";
import { DEFAULT_LIMITS, type Sandbox } from "../sandbox/sandbox.js";
import type { Store } from "../store/store.js";
import { baselineOf } from "./baseline.js";
import { type Bench, runSuite } from "./bench.js";
import { type ClassifiedFile, classify, type SuiteTrees, suiteTrees } from "./classify.js";
import { compare } from "./compare.js";
import { gapIn } from "./gaps.js";
import { judge } from "./judge.js";
import { readFiles } from "./reading.js";
import { rerun } from "./rerun.js";
import { inProject, isCollected } from "./roles.js";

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

export interface Proof {
  judgement: Judgement;
  /** Left out when no test ran. */
  evidence?: Evidence;
}

export async function projectOf(
  { trees, options }: Lab,
  base: string,
  changedPaths: readonly string[] = [],
): Promise<Project> {
  const config = await readConfig(trees, base);
  return detectProject(trees, base, { ...config, test: options.test_command ?? config.test }, changedPaths);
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

/** Throws a `UserError` if the base cannot be set up. */
export async function runBaseline(lab: Lab, base: string): Promise<Suite> {
  const bench = await openBench(lab, await projectOf(lab, base), base);
  lab.progress("Running the baseline");
  return baselineOf(bench, lab.store, base);
}

/** Judges the difference between two trees. A project that cannot be set up is `INCONCLUSIVE`. */
export async function prove(lab: Lab, base: string, patched: string): Promise<Proof> {
  try {
    return await proveOrThrow(lab, base, patched);
  } catch (error) {
    if (!(error instanceof UserError) || lab.signal.aborted) throw error;
    return { judgement: withoutTests("INCONCLUSIVE", [error.notice]) };
  }
}

async function proveOrThrow(lab: Lab, base: string, patched: string): Promise<Proof> {
  const { trees, options } = lab;
  const changed = await changedFiles(trees, base, patched);
  const project = await projectOf(
    lab,
    base,
    changed.map(({ path }) => path),
  );
  const files = await classify(trees, project, patched, changed);
  const installs = options.allow_new_dependencies && files.some(({ dependencies }) => dependencies.length > 0);
  const onBase = await openBench(lab, project, base);
  const bench = installs ? await openBench(lab, project, base, patched) : onBase;
  lab.progress(`Running ${project.runner.name} on the base and on the patch`);
  const suites = await runSuites(lab.store, onBase, bench, await suiteTrees(trees, base, patched, files), files);
  const compared = compare(suites);
  const isUsable = [suites.baseline, suites.frozen, suites.proposed].every((suite) => !suite || !gapIn(suite, ""));
  if (compared.some(({ between }) => between)) lab.progress("Running the fixed and broken tests again");
  const evidence = { suites, ...(await rerun(bench, suites, isUsable ? compared : [])) };
  return { evidence, judgement: judge({ evidence, compared, reading: await readFiles(files, installs), options }) };
}

async function runSuites(
  store: Store,
  onBase: Bench,
  bench: Bench,
  trees: SuiteTrees,
  files: readonly ClassifiedFile[],
): Promise<Suites> {
  const baseline = baselineOf(onBase, store, trees.baseline);
  // A patch with no source has nothing to tell the frozen suite from the baseline, or control from proposed.
  const hasSource = trees.frozen !== trees.baseline || bench !== onBase;
  const changedTests = files
    .filter(({ path, after, grafts }) => grafts || (after && isCollected(bench.project, path)))
    .map(({ path }) => path);
  const changesSupport = files.some(({ path, role }) => role === "tests" && !isCollected(bench.project, path));
  const needsControl = hasSource && (changedTests.length > 0 || changesSupport);
  const suites = await together([
    baseline,
    hasSource ? runSuite(bench, trees.frozen) : baseline,
    trees.proposed ? runSuite(bench, trees.proposed) : undefined,
    // Which tests read a changed fixture or snapshot is not known, so then control runs them all.
    trees.control && needsControl
      ? runSuite(bench, trees.control, changedTests.length > 0 ? { files: changedTests } : undefined)
      : undefined,
  ]);
  return { baseline: suites[0], frozen: suites[1], proposed: suites[2], control: suites[3] };
}
