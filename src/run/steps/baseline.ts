import { UserError } from "../../core/errors.js";
import { StepFailure } from "../../core/run.js";
import { gapIn } from "../../proof/gaps.js";
import { runBaseline } from "../../proof/prove.js";
import type { Step } from "../step.js";

/** Finds out whether a proof is possible before an agent is paid for a patch. */
export const baseline: Step = async ({ run: { spec }, workspace }) => {
  // Without the grant nothing may run yet, and with the patch at hand the baseline runs beside it.
  if (!spec.grants.run || spec.supplied_sha256) return { to: "IMPLEMENTATION" };
  const lab = await workspace.lab();
  const obstacle = await runBaseline(lab, workspace.base).then(
    (suite) => gapIn(suite, "baseline"),
    (error) => (error instanceof UserError ? error.notice : Promise.reject(error)),
  );
  if (obstacle) throw new StepFailure("JOB_CONFIGURATION_ERROR", obstacle.message, obstacle.hint);
  return { to: "IMPLEMENTATION" };
};
