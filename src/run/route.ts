// Where a run goes once its latest attempt is judged.
import type { Attempt, FailureClass, Run } from "../core/run.js";
import { hasReason, isAccepted } from "../core/status.js";
import type { Move } from "./transitions.js";

/** A new patch cannot mend these. */
const BEYOND_A_PATCH = [
  "setup-failed",
  "no-toolchain",
  "no-package-manager",
  "bad-config",
  "no-test-results",
  "submodule-missing",
];
const UNSAFE = ["secret-in-patch", "forbidden-path", "link-leaves-repository"];

function failureClassOf(attempt: Attempt): FailureClass {
  const has = (codes: string[]) => codes.some((code) => hasReason(attempt, code));
  if (has(BEYOND_A_PATCH)) return "JOB_CONFIGURATION_ERROR";
  if (has(UNSAFE)) return "SECURITY_VIOLATION";
  if (has(["out-of-scope", "patch-too-large"])) return "SCOPE_VIOLATION";
  return attempt.verdict === "REFUSED" ? "MECHANICAL_OUTPUT_ERROR" : "TEST_FAILURE";
}

export function afterVerdict({ spec }: Run, attempt: Attempt): Move {
  const attempts = [attempt];
  if (isAccepted(attempt)) return { to: "FINAL_TESTS", attempts };
  const why = { stop_reason: attempt.reasons?.[0]?.message, stop_hint: attempt.reasons?.[0]?.hint };
  // Correcting this would teach an agent to hide what was noticed.
  if (attempt.verdict === "NEEDS_REVIEW") {
    return { to: "PAUSED_HUMAN_DECISION", attempts, changes: { ...why, resume_state: "FINAL_TESTS" } };
  }
  const failure_class = failureClassOf(attempt);
  const canCorrect = attempt.number < spec.max_attempts && failure_class !== "JOB_CONFIGURATION_ERROR";
  return canCorrect ? { to: "CORRECTION", attempts } : { to: "FAILED", attempts, changes: { ...why, failure_class } };
}
