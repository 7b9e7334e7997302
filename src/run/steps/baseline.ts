import { UserError } from "../../core/errors.js";
import { hasFailures, type Suite } from "../../core/evidence.js";
import { type JobTerms, StepFailure } from "../../core/run.js";
import { clip } from "../../core/text.js";
import { gapIn } from "../../proof/gaps.js";
import { runBaseline } from "../../proof/prove.js";
import { failuresIn } from "../agent-input.js";
import type { Step } from "../step.js";

function checkClean(suite: Suite, job: JobTerms | undefined): void {
  if (!job?.gates.require_clean_baseline || (suite.exit_code === 0 && !hasFailures(suite))) return;
  const message = `The job requires a clean baseline, and its tests fail.\n${clip(failuresIn(suite) || suite.log, 1000)}`;
  throw new StepFailure("TEST_FAILURE", message, "Mend them first, or set gates.require_clean_baseline to false.");
}

/** Finds out whether a proof is possible before an agent is paid for a patch. */
export const baseline: Step = async ({ run: { spec }, workspace }) => {
  // Without the grant nothing may run yet, and with the patch at hand the baseline runs beside it.
  if (!spec.grants.run || spec.supplied_sha256) return { to: "IMPLEMENTATION" };
  const proofContext = await workspace.proofContext();
  const test_command = spec.job?.baseline_command ?? proofContext.options.test_command;
  const suite = await runBaseline(
    { ...proofContext, options: { ...proofContext.options, test_command } },
    workspace.base,
  ).catch((error) => (error instanceof UserError ? error : Promise.reject(error)));
  if (suite instanceof UserError) throw new StepFailure("JOB_CONFIGURATION_ERROR", suite.message, suite.hint);
  const gap = gapIn(suite, "baseline");
  if (gap) throw new StepFailure("JOB_CONFIGURATION_ERROR", gap.message, gap.hint);
  checkClean(suite, spec.job);
  return { to: "IMPLEMENTATION" };
};
