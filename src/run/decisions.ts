// What a person can do to a run. Each is one write guarded by the run's version, so of two at once only one wins.
import { UserError } from "../core/errors.js";
import type { Attempt, Run } from "../core/run.js";
import { redact } from "../core/secrets.js";
import { isAccepted } from "../core/status.js";
import type { StoredRun } from "../store/runs.js";
import { now } from "../store/schema.js";
import type { Store } from "../store/store.js";
import { lastAttempt } from "./step.js";
import { canMove, isWorking, move } from "./transitions.js";

export interface Decision {
  /** The patch that the person looked at. A decision about another patch is refused. */
  patch_sha256?: string;
  note?: string;
}

export function wrongState({ id, state }: Run, action: string): UserError {
  return new UserError(
    "wrong-state",
    `Run ${id} is ${state}, so it cannot be ${action}.`,
    `\`repopilot status ${id}\` shows what it can do next.`,
  );
}

function awaitsPerson({ state, approved_at }: Run): boolean {
  return (
    state === "AWAITING_APPROVAL" ||
    state === "PAUSED_HUMAN_DECISION" ||
    (state === "READY_FOR_HUMAN_REVIEW" && !approved_at)
  );
}

function needsSettling(attempt: Attempt | undefined): boolean {
  return attempt?.verdict === "NEEDS_REVIEW" && !isAccepted(attempt) && !attempt.note;
}

function checkPatch({ run, attempts }: StoredRun, { patch_sha256 }: Decision): void {
  if (patch_sha256 === undefined || patch_sha256.toLowerCase() === attempts.at(-1)?.patch_sha256) return;
  throw new UserError(
    "stale-patch",
    `Run ${run.id} has another patch than the one named.`,
    `Read it with \`repopilot diff ${run.id}\`.`,
  );
}

/** Passes whichever gate is waiting for a person. */
export function approve(store: Store, stored: StoredRun, decision: Decision): Promise<StoredRun> {
  const { run } = stored;
  if (!awaitsPerson(run)) throw wrongState(run, "approved");
  checkPatch(stored, decision);
  const changes = { approved_at: now() };
  if (run.state === "READY_FOR_HUMAN_REVIEW")
    return store.runs.update(stored, { changes, event: { type: "approved", data: {} } });
  if (run.state === "AWAITING_APPROVAL") {
    return move(store, stored, {
      to: "FAST_TESTS",
      cause: "approved",
      attempts: [{ ...lastAttempt(stored), ...changes }],
    });
  }
  const attempts = needsSettling(stored.attempts.at(-1)) ? [{ ...lastAttempt(stored), accepted_at: now() }] : [];
  return move(store, stored, { to: run.resume_state ?? "FINAL_TESTS", cause: "approved", changes, attempts });
}

export function reject(store: Store, stored: StoredRun, decision: Decision): Promise<StoredRun> {
  if (!awaitsPerson(stored.run)) throw wrongState(stored.run, "rejected");
  checkPatch(stored, decision);
  return move(store, stored, {
    to: "REJECTED",
    cause: "rejected",
    changes: { stop_reason: redact(decision.note ?? "A person rejected it.") },
  });
}

/** Sends the patch back to its agent with a note. */
export function requestChanges(
  store: Store,
  stored: StoredRun,
  decision: Decision & { note: string },
): Promise<StoredRun> {
  const { run } = stored;
  if (!awaitsPerson(run) || stored.attempts.length === 0) throw wrongState(run, "sent back");
  if (run.spec.supplied_sha256) {
    throw new UserError(
      "no-agent",
      `Run ${run.id} was given its patch, so no agent can change it.`,
      "Verify a new patch.",
    );
  }
  checkPatch(stored, decision);
  const attempts = [{ ...lastAttempt(stored), note: redact(decision.note) }];
  return move(store, stored, { to: "CORRECTION", cause: "changes-requested", attempts });
}

export function cancel(store: Store, stored: StoredRun): Promise<StoredRun> {
  if (!canMove(stored.run.state, "CANCELLED")) throw wrongState(stored.run, "cancelled");
  return move(store, stored, {
    to: "CANCELLED",
    cause: "cancelled",
    changes: { stop_reason: "A person cancelled it." },
  });
}

export function pause(store: Store, stored: StoredRun): Promise<StoredRun> {
  const { run } = stored;
  if (!canMove(run.state, "PAUSED_HUMAN_DECISION")) throw wrongState(run, "paused");
  const changes = {
    resume_state: run.resume_state ?? run.state,
    stop_reason: "A person paused it.",
    stop_hint: "`repopilot resume` goes on.",
  };
  return move(store, stored, { to: "PAUSED_HUMAN_DECISION", cause: "paused", changes });
}

/** Makes a paused run ready to be driven. It passes no gate: that takes `approve`. */
export async function resume(store: Store, stored: StoredRun): Promise<StoredRun> {
  const { run, attempts } = stored;
  if (isWorking(run.state) || !run.resume_state || needsSettling(attempts.at(-1))) return stored;
  return move(store, stored, { to: run.resume_state, cause: "resumed" });
}
