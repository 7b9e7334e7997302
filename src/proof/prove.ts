import { availableParallelism } from "node:os";
import { together } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import { type Evidence, type Suite, wholeSuite } from "../core/evidence.js";
import { isAccepting, type Judgement, type Proof, withoutTests } from "../core/proof.js";
import { baselineOf, knownBase, mapBaseline } from "./baseline.js";
import { runChecks } from "./checks.js";
import { deepen } from "./deep/deep.js";
import { checksOfPatch } from "./detect.js";
import { runHidden } from "./hidden.js";
import type { Patch } from "./inspection.js";
import { changedCodeOf } from "./observe.js";
import { needsDating } from "./old-bases.js";
import { type PreparedProjects, type ProofContext, prepareBase, preparePatch } from "./prepare.js";
import { observeInStages } from "./stages.js";
import { storedProof, storeProof } from "./stored-proofs.js";
import { withEnvironment } from "./verdict/environment.js";
import { judge } from "./verdict/judge.js";

/** These say nothing about the patch, and pass. */
const OF_THE_STORE = ["store-unavailable", "lease-lost"];

/** Throws a `UserError` if the base cannot be set up. */
export async function runBaseline(context: ProofContext, base: string, { needsMap = false } = {}): Promise<Suite> {
  const { store } = context;
  const prepared = await prepareBase(context, base);
  context.progress("Running the baseline");
  const lacksMap = needsMap && !(await knownBase(prepared, store, base)).isMapped;
  return (lacksMap ? mapBaseline : baselineOf)(prepared, store, base);
}

/** Judges the difference between two trees. A project that cannot be set up is `INCONCLUSIVE`. */
export async function prove(context: ProofContext, base: string, patched: string): Promise<Proof> {
  try {
    const { patch, projects } = await preparePatch({ ...context, defersDating: true }, base, patched);
    const stored = await storedProof({ ...context, patch, projects });
    if (stored) context.progress("These trees are already judged; --fresh runs the tests again");
    return stored ?? (await proveAndStore(context, patch, projects));
  } catch (error) {
    if (!(error instanceof UserError) || OF_THE_STORE.includes(error.code) || context.signal.aborted) throw error;
    return { judgement: withoutTests("INCONCLUSIVE", [error.notice]) };
  }
}

async function proveAndStore(context: ProofContext, patch: Patch, prepared: PreparedProjects): Promise<Proof> {
  const { store, options, progress } = context;
  const { project, base, patched } = patch;
  progress(`Running ${project.runner.name} on the base and on the patch`);
  const changedCode = await changedCodeOf(patch);
  const [{ projects, compared, inspection, ...observed }, checks] = await together([
    observeInStages({
      store,
      progress,
      options,
      projects: prepared,
      patch,
      changedCode,
      cores: availableParallelism(),
    }),
    runChecks(
      { stated: [...project.config.checks, ...(options.checks ?? [])], planned: project.checks },
      { prepared: prepared.baseline, tree: base },
      { prepared: prepared.proposed, tree: patched },
      () => checksOfPatch(context, patch),
    ),
  ]);
  const evidence: Evidence = { ...observed.evidence, checks };
  const { suites } = evidence;
  if (prepared.baseline.isUndated && needsDating(suites.baseline)) {
    const dated = await preparePatch(context, base, patched);
    if (dated.projects.baseline.environment.record.dependencies_as_of)
      return proveAndStore(context, dated.patch, dated.projects);
  }
  const verdict = () =>
    withEnvironment(
      judge({ evidence, compared, inspection, changedCode, options }),
      projects.proposed.environment,
      wholeSuite(suites),
    );

  if (options.hidden_tests_sha256 && mayStand(verdict())) {
    progress("Running the hidden tests");
    evidence.hidden = await runHidden(
      projects.frozen,
      suites.frozen.tree,
      await store.blobs.getJson(options.hidden_tests_sha256),
    );
  }
  const judgement = verdict();
  const depth =
    options.deep &&
    mayStand(judgement) &&
    (await deepen({
      prepared: projects.proposed,
      preparedBase: projects.baseline,
      known: await knownBase(projects.baseline, store, base),
      patch,
      whole: wholeSuite(suites),
      judgement,
      seconds: options.deep_seconds,
      progress,
    }));
  const proof = { evidence, judgement: { ...judgement, ...depth } };
  await storeProof({ store, options, patch, projects }, proof);
  return proof;
}

function mayStand({ verdict }: Judgement): boolean {
  return isAccepting(verdict) || verdict === "NEEDS_REVIEW";
}
