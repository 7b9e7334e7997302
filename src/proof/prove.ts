import { together } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import { type Evidence, type Suite, wholeSuite } from "../core/evidence.js";
import { isAccepting, type Judgement, withoutTests } from "../core/proof.js";
import { baselineOf } from "./baseline.js";
import { runChecks } from "./checks.js";
import { deepen } from "./deep/deep.js";
import { runHidden } from "./hidden.js";
import { changedCodeOf, observe } from "./observe.js";
import { type ProofContext, prepareBase, preparePatch } from "./prepare.js";
import { withEnvironment } from "./verdict/environment.js";
import { judge } from "./verdict/judge.js";

/** These say nothing about the patch, and pass. */
const OF_THE_STORE = ["store-unavailable", "lease-lost"];

export interface Proof {
  judgement: Judgement;
  /** Left out when no test ran. */
  evidence?: Evidence;
}

/** Throws a `UserError` if the base cannot be set up. */
export async function runBaseline(context: ProofContext, base: string): Promise<Suite> {
  const prepared = await prepareBase(context, base);
  context.progress("Running the baseline");
  return baselineOf(prepared, context.store, base);
}

/** Judges the difference between two trees. A project that cannot be set up is `INCONCLUSIVE`. */
export async function prove(context: ProofContext, base: string, patched: string): Promise<Proof> {
  try {
    return await proveOrThrow(context, base, patched);
  } catch (error) {
    if (!(error instanceof UserError) || OF_THE_STORE.includes(error.code) || context.signal.aborted) throw error;
    return { judgement: withoutTests("INCONCLUSIVE", [error.notice]) };
  }
}

async function proveOrThrow(context: ProofContext, base: string, patched: string): Promise<Proof> {
  const { store, options, progress } = context;
  const { patch, projects: prepared } = await preparePatch(context, base, patched);
  const { project } = patch;
  progress(`Running ${project.runner.name} on the base and on the patch`);
  const changedCode = await changedCodeOf(patch);
  const [{ projects, suites, compared, inspection, reruns }, checks] = await together([
    observe({ store, progress, projects: prepared, patch, changedCode }),
    runChecks(
      { stated: [...project.config.checks, ...(options.checks ?? [])], planned: project.checks },
      { prepared: prepared.baseline, tree: base },
      { prepared: prepared.proposed, tree: patched },
    ),
  ]);
  const evidence: Evidence = { plan: project.plan, suites, ...reruns, checks };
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
  if (!options.deep || !mayStand(judgement)) return { evidence, judgement };
  const depth = await deepen({
    prepared: projects.proposed,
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
