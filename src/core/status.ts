// What is derived from a run's record, the same for every face.
import { isAccepting, VERDICT_EXIT_CODES } from "./proof.js";
import type { Attempt, Draft, Run, State } from "./run.js";

export const STATUSES = [
  "planned",
  "running",
  "awaiting_approval",
  "paused",
  "passed",
  "failed",
  "rejected",
  "cancelled",
  "applied",
  "undone",
] as const;
export type Status = (typeof STATUSES)[number];

const STOPPED: Partial<Record<State, Status>> = {
  PLANNED: "planned",
  AWAITING_APPROVAL: "awaiting_approval",
  PAUSED_QUOTA: "paused",
  PAUSED_HUMAN_DECISION: "paused",
  READY_FOR_HUMAN_REVIEW: "passed",
  FAILED: "failed",
  REJECTED: "rejected",
  CANCELLED: "cancelled",
  APPLIED: "applied",
  UNDONE: "undone",
};

const EXIT_WAITING = 5;
const FAILED_SCORE = 25;

export function statusOf(state: State): Status {
  return STOPPED[state] ?? "running";
}

/** Whether the patch may go on: its verdict exits 0, or a person has settled its `NEEDS_REVIEW`. */
export function isAccepted({ verdict, accepted_at }: Draft): boolean {
  return verdict !== undefined && (isAccepting(verdict) || (verdict === "NEEDS_REVIEW" && accepted_at !== undefined));
}

/** Whether only `approve` or `reject` can move the patch on. A request for changes settles it too. */
export function needsSettling(attempt: Pick<Attempt, "accepted_at" | "note"> & { verdict?: string | null }): boolean {
  return attempt.verdict === "NEEDS_REVIEW" && !attempt.accepted_at && !attempt.note;
}

export function hasReason(attempt: Draft, code: string): boolean {
  return attempt.reasons?.some((reason) => reason.code === code) ?? false;
}

export function scoreOf(attempt: Attempt): number | null {
  if (isAccepted(attempt)) return Math.max(30, 100 - 5 * (attempt.number - 1));
  if (attempt.verdict === undefined || attempt.verdict === "NEEDS_REVIEW") return null;
  if (attempt.verdict === "FAIL") return FAILED_SCORE;
  return hasReason(attempt, "time-limit") ? 10 : 0;
}

export function runScore(run: Run, attempts: readonly Attempt[]): number | null {
  const last = attempts.at(-1);
  // A patch that the tests accept can still be turned down by a critic.
  if (run.state === "FAILED") return Math.min(FAILED_SCORE, (last && scoreOf(last)) ?? 0);
  const undecided = ["running", "awaiting_approval", "paused"].includes(statusOf(run.state));
  return last && !undecided ? scoreOf(last) : null;
}

export function exitCodeOf({ state, spec }: Run, last: Attempt | undefined): number {
  const status = statusOf(state);
  // A job is left alone for hours, so a pause is no failure of it.
  if (spec.job && !spec.inherited) return ["failed", "rejected", "cancelled"].includes(status) ? 1 : 0;
  if (["planned", "passed", "applied", "undone"].includes(status)) return 0;
  const own = last?.verdict && !isAccepted(last) ? VERDICT_EXIT_CODES[last.verdict] : undefined;
  if (status === "failed") return own ?? VERDICT_EXIT_CODES.FAIL;
  if (status === "rejected" || status === "cancelled") return VERDICT_EXIT_CODES.FAIL;
  return state === "PAUSED_HUMAN_DECISION" && last && needsSettling(last) && own ? own : EXIT_WAITING;
}
