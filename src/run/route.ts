// Where a run goes once its latest attempt is judged, audited or reviewed.
import type { Attempt, FailureClass, Opinion, Run, RunSpec, State } from "../core/run.js";
import { hasReason, isAccepted } from "../core/status.js";
import { listed } from "../core/text.js";
import type { StoredRun } from "../store/runs.js";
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

export type Stage = "audit" | "review";

function failureClassOf(attempt: Attempt): FailureClass {
  const has = (codes: string[]) => codes.some((code) => hasReason(attempt, code));
  if (has(BEYOND_A_PATCH)) return "JOB_CONFIGURATION_ERROR";
  if (has(UNSAFE)) return "SECURITY_VIOLATION";
  if (has(["out-of-scope", "patch-too-large"])) return "SCOPE_VIOLATION";
  return attempt.verdict === "REFUSED" ? "MECHANICAL_OUTPUT_ERROR" : "TEST_FAILURE";
}

/** The step that follows for a patch that has passed in this state. */
export function nextGate({ auditor, reviewer }: RunSpec, passed: State): State {
  if (passed === "FINAL_TESTS") return "READY_FOR_HUMAN_REVIEW";
  if (passed === "FAST_TESTS" && auditor) return "AUDIT";
  return passed !== "REVIEW" && reviewer ? "REVIEW" : "FINAL_TESTS";
}

export function afterVerdict({ spec, state }: Run, attempt: Attempt): Move {
  const attempts = [attempt];
  if (isAccepted(attempt)) return { to: nextGate(spec, state), attempts };
  const why = { stop_reason: attempt.reasons?.[0]?.message, stop_hint: attempt.reasons?.[0]?.hint };
  // Correcting this would teach an agent to hide what was noticed.
  if (attempt.verdict === "NEEDS_REVIEW") {
    const resume_state = state === "FINAL_TESTS" ? state : nextGate(spec, state);
    return { to: "PAUSED_HUMAN_DECISION", attempts, changes: { ...why, resume_state } };
  }
  const failure_class = failureClassOf(attempt);
  // With more tries, an agent could feel its way to what the hidden tests want.
  const isFinal = failure_class === "JOB_CONFIGURATION_ERROR" || hasReason(attempt, "hidden-tests");
  if (attempt.number < spec.max_attempts && !isFinal) return { to: "CORRECTION", attempts };
  return { to: "FAILED", attempts, changes: { ...why, failure_class } };
}

/** An agent's question, which stops the run until a person answers. */
export function askPerson({ state }: Run, stop_reason: string, stop_hint: string): Move {
  return {
    to: "PAUSED_HUMAN_DECISION",
    changes: { resume_state: state, failure_class: "SCIENTIFIC_DECISION_REQUIRED", stop_reason, stop_hint },
  };
}

export function afterOpinion(run: Run, judged: Attempt, stage: Stage, opinion: Opinion): Move {
  const attempts = [{ ...judged, [stage]: opinion }];
  const { decision, summary, findings, settled_at } = opinion;
  if (decision === "APPROVE" || (decision === "HUMAN_DECISION" && settled_at))
    return { to: nextGate(run.spec, run.state), attempts };
  if (decision === "HUMAN_DECISION") {
    const hint = "`approve` lets the patch go on, `resume` asks again, and `revise` sends it back. Each takes --note.";
    return { ...askPerson(run, `The ${stage} needs a person's decision: ${summary}`, hint), attempts };
  }
  if (judged.number < run.spec.max_attempts) return { to: "CORRECTION", attempts };
  const changes = {
    failure_class: "SCIENTIFIC_DECISION_REQUIRED" as const,
    stop_reason: `The ${stage} asks for changes, and no attempt is left: ${listed(findings) || summary}`,
    stop_hint: "`repopilot diff` shows the patch, and `repopilot handoff` passes the work to another agent.",
  };
  return { to: "FAILED", attempts, changes };
}

/** Where a paused run goes on: never past a gate that its patch has not been through, as an imported run's has not. */
export function resumeStateOf({ run, attempts }: StoredRun): State {
  const wanted = run.resume_state ?? "PLAN_VALIDATION";
  const last = attempts.at(-1);
  if (["CREATED", "PLAN_VALIDATION", "BASELINE_VALIDATION"].includes(wanted)) return wanted;
  if (!last) return wanted === "IMPLEMENTATION" && run.plan ? wanted : "PLAN_VALIDATION";
  const hasRun = last.verdict ? last.verdict !== "REFUSED" : run.spec.fake;
  if (hasRun || (wanted === "CORRECTION" && (last.verdict || last.note))) return wanted;
  const mayRun = !last.verdict && (run.spec.grants.run || last.approved_at !== undefined);
  return wanted === "FAST_TESTS" && mayRun ? wanted : "SCOPE_VALIDATION";
}
