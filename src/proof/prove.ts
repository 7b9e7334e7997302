import { together, unique } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import { type Evidence, type Suite, wholeSuite } from "../core/evidence.js";
import { isAccepting, type Judgement, withoutTests } from "../core/proof.js";
import { baselineOf } from "./baseline.js";
import { type Lab, openBench, openBenches, projectOf, studyPatch } from "./benches.js";
import { runChecks } from "./checks.js";
import { compare } from "./compare.js";
import { deepen } from "./deep/deep.js";
import { gapsIn } from "./gaps.js";
import { runHidden } from "./hidden.js";
import { editsOf, read } from "./reading.js";
import { rerun } from "./rerun.js";
import { runSuites } from "./suites.js";
import { judge } from "./verdict/judge.js";

/** These say nothing about the patch, and pass. */
const OF_THE_STORE = ["store-unavailable", "lease-lost"];

export interface Proof {
  judgement: Judgement;
  /** Left out when no test ran. */
  evidence?: Evidence;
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

async function proveOrThrow(lab: Lab, base: string, patched: string): Promise<Proof> {
  const { store, options, progress } = lab;
  const patch = await studyPatch(lab, base, patched);
  const { project } = patch;
  const benches = await openBenches(lab, patch);
  progress(`Running ${project.runner.name} on the base and on the patch`);
  const commands = unique([...project.config.checks, ...(options.checks ?? [])]);
  const [{ suites, ahead }, checks] = await together([
    runSuites(store, benches, patch),
    runChecks(commands, { bench: benches.baseline, tree: base }, { bench: benches.proposed, tree: patched }),
  ]);
  const compared = compare(suites, editsOf(patch));
  const isUsable = gapsIn(suites).length === 0;
  if (isUsable && compared.some(({ between }) => between)) progress("Running the fixed and broken tests again");
  const [reruns, reading] = await together([
    rerun({ benches, patch, suites, ahead }, isUsable ? compared : []),
    read(patch, compared),
  ]);
  const evidence: Evidence = { suites, ...reruns, checks };
  const verdict = () => judge({ evidence, compared, reading, options });

  if (options.hidden_tests_sha256 && mayStand(verdict())) {
    progress("Running the hidden tests");
    evidence.hidden = await runHidden(
      benches.frozen,
      suites.frozen.tree,
      await store.blobs.getJson(options.hidden_tests_sha256),
    );
  }
  const judgement = verdict();
  if (!options.deep || !mayStand(judgement)) return { evidence, judgement };
  const depth = await deepen({
    bench: benches.proposed,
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
