import { together, unique } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import { type Evidence, type Suite, wholeSuite } from "../core/evidence.js";
import { isAccepting, type Judgement, type ProofOptions, withoutTests } from "../core/proof.js";
import type { Progress } from "../core/run.js";
import { prepareEnvironment } from "../environments/environment.js";
import type { Trees } from "../git/trees.js";
import { changedFiles } from "../patch/changed-files.js";
import { detectProject, type Project, readConfig } from "../runners/project.js";
import { DEFAULT_LIMITS, type Sandbox } from "../sandbox/sandbox.js";
import type { Store } from "../store/store.js";
import { baselineOf } from "./baseline.js";
import type { Bench } from "./bench.js";
import { runChecks } from "./checks.js";
import { classify } from "./classify.js";
import { compare } from "./compare.js";
import { deepen } from "./deep/deep.js";
import { gapsIn } from "./gaps.js";
import { runHidden } from "./hidden.js";
import { changedTestsOf, editsOf, type Patch, read } from "./reading.js";
import { rerun } from "./rerun.js";
import { inProject } from "./roles.js";
import { runSuites } from "./suites.js";
import { judge } from "./verdict/judge.js";

/** These say nothing about the patch, and pass. */
const OF_THE_STORE = ["store-unavailable", "lease-lost"];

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
    if (!(error instanceof UserError) || OF_THE_STORE.includes(error.code) || lab.signal.aborted) throw error;
    return { judgement: withoutTests("INCONCLUSIVE", [error.notice]) };
  }
}

async function readPatch(lab: Lab, base: string, patched: string): Promise<Patch> {
  const { trees, options } = lab;
  const changed = await changedFiles(trees, base, patched);
  const paths = changed.map(({ path }) => path);
  const project = await projectOf(lab, base, paths);
  const files = await classify(trees, project, patched, changed);
  const installs = options.allow_new_dependencies && files.some(({ dependencies }) => dependencies.length > 0);
  return { trees, project, base, patched, files, tests: await changedTestsOf(files), installs };
}

async function proveOrThrow(lab: Lab, base: string, patched: string): Promise<Proof> {
  const { store, options, progress } = lab;
  const patch = await readPatch(lab, base, patched);
  const { project } = patch;
  const onBase = await openBench(lab, project, base);
  const bench = patch.installs ? await openBench(lab, project, base, patched) : onBase;

  progress(`Running ${project.runner.name} on the base and on the patch`);
  const commands = unique([...project.config.checks, ...(options.checks ?? [])]);
  const [suites, checks] = await together([
    runSuites(store, onBase, bench, patch),
    runChecks(commands, [onBase, base], [bench, patched]),
  ]);
  const compared = compare(suites, editsOf(patch));
  const isUsable = gapsIn(suites).length === 0;
  if (isUsable && compared.some(({ between }) => between)) progress("Running the fixed and broken tests again");
  const [reruns, reading] = await together([rerun(bench, suites, isUsable ? compared : []), read(patch, compared)]);
  const evidence: Evidence = { suites, ...reruns, checks };
  const verdict = () => judge({ evidence, compared, reading, options });

  if (options.hidden_tests_sha256 && mayStand(verdict())) {
    progress("Running the hidden tests");
    evidence.hidden = await runHidden(
      bench,
      suites.frozen.tree,
      await store.blobs.getJson(options.hidden_tests_sha256),
    );
  }
  const judgement = verdict();
  if (!options.deep || !mayStand(judgement)) return { evidence, judgement };
  const depth = await deepen({
    bench,
    patch,
    whole: wholeSuite(suites),
    judgement,
    seconds: options.deep_seconds,
    progress,
  });
  return { evidence, judgement: { ...judgement, ...depth } };
}

function mayStand({ verdict }: Judgement): boolean {
  return isAccepting(verdict) || verdict === "NEEDS_REVIEW";
}
