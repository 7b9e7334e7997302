// What follows when a step fails: a pause until a stored time, or the end.
import { sha256 } from "../core/hash.js";
import {
  DEFAULT_RETRY_POLICY,
  type RetryPolicy,
  type Role,
  type Run,
  type State,
  type StepFailure,
} from "../core/run.js";
import { redact } from "../core/secrets.js";
import type { Move } from "./transitions.js";

const ROLES: Partial<Record<State, Role>> = {
  IMPLEMENTATION: "implementer",
  CORRECTION: "implementer",
  AUDIT: "auditor",
  REVIEW: "reviewer",
};

export function roleIn(state: State): Role | undefined {
  return ROLES[state];
}

/** The jitter is a hash, so runs spread out and each one's times can be worked out again. */
export function retryDelaySeconds(policy: RetryPolicy, runId: string, role: Role, failures: number): number {
  const delay = policy.delays_seconds[Math.min(failures, policy.delays_seconds.length) - 1] ?? 0;
  const unit = Number.parseInt(sha256(`${runId} ${role} ${failures}`).slice(0, 8), 16) / 0xffffffff;
  return delay * (1 + policy.jitter_fraction * (2 * unit - 1));
}

export function failed({ failureClass, message, hint }: StepFailure): Move {
  return { to: "FAILED", changes: { failure_class: failureClass, stop_reason: redact(message), stop_hint: hint } };
}

export function afterFailure(run: Run, failure: StepFailure, at: Date): Move {
  const role = roleIn(run.state);
  const end = failed(failure);
  if (!role || !failure.failureClass.startsWith("RETRYABLE_")) return end;
  const policy = run.spec.job?.retry_policy ?? DEFAULT_RETRY_POLICY;
  const failures = (run.retries?.[role] ?? 0) + 1;
  const changes = { ...end.changes, retries: { ...run.retries, [role]: failures } };
  if (failures >= policy.max_attempts) {
    const stop_reason = `The ${role} has no tries left (${failures} of ${policy.max_attempts}). ${changes.stop_reason}`;
    const stop_hint = "`repopilot handoff` passes the work to another agent.";
    return { to: "FAILED", changes: { ...changes, stop_reason, stop_hint } };
  }
  const delayed = at.getTime() + 1000 * retryDelaySeconds(policy, run.id, role, failures);
  const wake_at = new Date(Math.max(delayed, failure.retryAt?.getTime() || 0)).toISOString();
  return { to: "PAUSED_QUOTA", changes: { ...changes, resume_state: run.state, wake_at } };
}

/** An answer ends the role's row of failures. */
export function afterSuccess({ state, retries }: Run, next: Move): Move {
  const role = roleIn(state);
  return role && retries?.[role] ? { ...next, changes: { ...next.changes, retries: { ...retries, [role]: 0 } } } : next;
}

export function isDue({ state, wake_at }: Run, at: Date): boolean {
  return state === "PAUSED_QUOTA" && (wake_at === undefined || wake_at <= at.toISOString());
}
