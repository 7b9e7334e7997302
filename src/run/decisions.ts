// What a person can do to a run. Each is one write guarded by the run's version, so of two at once only one wins.
import { UserError } from "../core/errors.js";
import type { Attempt, Run } from "../core/run.js";
import { redact } from "../core/secrets.js";
import { needsSettling, statusOf } from "../core/status.js";
import type { StoredRun, Update } from "../store/runs.js";
import { now } from "../store/schema.js";
import type { Store } from "../store/store.js";
import { isDue } from "./retries.js";
import { resumeStateOf } from "./route.js";
import { tallySpending } from "./spending.js";
import { implementerOf, lastAttempt } from "./step.js";
import { canMove, type Move, move } from "./transitions.js";

const MAX_NOTE_CHARACTERS = 20_000;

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

export function awaitsPerson({ state, approved_at }: Run): boolean {
  return (
    state === "AWAITING_APPROVAL" ||
    state === "PAUSED_HUMAN_DECISION" ||
    (state === "READY_FOR_HUMAN_REVIEW" && !approved_at)
  );
}

/** An approved patch can still be turned down, until it is applied. */
export function mayReject(run: Run): boolean {
  return awaitsPerson(run) || run.state === "READY_FOR_HUMAN_REVIEW";
}

function checkPatch({ run, attempts }: StoredRun, { patch_sha256 }: Decision): void {
  if (patch_sha256 === undefined || patch_sha256.toLowerCase() === attempts.at(-1)?.patch_sha256) return;
  throw new UserError(
    "stale-patch",
    `Run ${run.id} has another patch than the one named.`,
    `Read it with \`repopilot diff ${run.id}\`.`,
  );
}

function noteOf({ note = "" }: Decision): string | undefined {
  if (note.length <= MAX_NOTE_CHARACTERS) return redact(note.trim()) || undefined;
  throw new UserError("bad-usage", `The note has more than ${MAX_NOTE_CHARACTERS} characters.`, "Shorten it.");
}

/** An agent's recorded replies were given without the note, so it is asked afresh. */
function withNote(run: Run, note: string | undefined, askAfresh = note !== undefined): Update["changes"] {
  return {
    ...(note && { notes: [...(run.notes ?? []), note] }),
    ...(askAfresh && { fresh_asks: (run.fresh_asks ?? 0) + 1 }),
  };
}

const hasQuestion = ({ failure_class }: Run) => failure_class === "SCIENTIFIC_DECISION_REQUIRED";

/** The attempt with its open doubt settled: the tests' `NEEDS_REVIEW`, or a critic's `HUMAN_DECISION`. */
function settled({ run, attempts }: StoredRun): Attempt | undefined {
  const last = attempts.at(-1);
  if (!last || needsSettling(last)) return last && { ...last, accepted_at: now() };
  const stage = run.resume_state === "AUDIT" ? "audit" : run.resume_state === "REVIEW" ? "review" : undefined;
  const opinion = stage && hasQuestion(run) ? last[stage] : undefined;
  return stage && opinion && { ...last, [stage]: { ...opinion, settled_at: now() } };
}

/** Passes whichever gate is waiting for a person, and no later one. */
export function approve(store: Store, stored: StoredRun, decision: Decision): Promise<StoredRun> {
  const { run } = stored;
  if (!awaitsPerson(run)) throw wrongState(run, "approved");
  checkPatch(stored, decision);
  const [note, approved_at] = [noteOf(decision), now()];
  if (run.state === "READY_FOR_HUMAN_REVIEW") {
    const changes = { ...withNote(run, note), approved_at };
    return store.runs.update(stored, { changes, event: { type: "approved", data: {} } });
  }
  if (run.state === "AWAITING_APPROVAL") {
    const attempts = [{ ...lastAttempt(stored), approved_at }];
    return move(store, stored, { to: "FAST_TESTS", cause: "approved", changes: withNote(run, note), attempts });
  }
  const attempt = settled(stored);
  return move(store, stored, {
    to: resumeStateOf(stored),
    cause: "approved",
    changes: withNote(run, note, note !== undefined || (hasQuestion(run) && !attempt)),
    attempts: attempt && [attempt],
  });
}

export function reject(store: Store, stored: StoredRun, decision: Decision): Promise<StoredRun> {
  if (!mayReject(stored.run)) throw wrongState(stored.run, "rejected");
  checkPatch(stored, decision);
  const changes = { stop_reason: noteOf(decision) ?? "A person rejected it." };
  return move(store, stored, { to: "REJECTED", cause: "rejected", changes });
}

/** Sends the patch back to its agent with a note. */
export function requestChanges(store: Store, stored: StoredRun, decision: Decision): Promise<StoredRun> {
  const { run } = stored;
  const last = stored.attempts.at(-1);
  if (!awaitsPerson(run) || !last) throw wrongState(run, "sent back");
  if (!implementerOf(run, last)) {
    const message = `Run ${run.id} was given its patch, so no agent can change it.`;
    throw new UserError("no-agent", message, "Verify a new patch.");
  }
  checkPatch(stored, decision);
  const note = noteOf(decision);
  if (!note) throw new UserError("bad-usage", "The note is empty.", "Say what should change.");
  const changes = withNote(run, undefined, true);
  return move(store, stored, { to: "CORRECTION", cause: "changes-requested", changes, attempts: [{ ...last, note }] });
}

/** A move that may cut a step off, which then records nothing itself. */
async function interrupt(store: Store, stored: StoredRun, next: Move): Promise<StoredRun> {
  const { total, step } = await tallySpending(store, stored.run);
  return move(store, stored, { ...next, changes: { ...next.changes, spent: total }, spent: step });
}

export function cancel(store: Store, stored: StoredRun, stop_reason = "A person cancelled it."): Promise<StoredRun> {
  if (!canMove(stored.run.state, "CANCELLED")) throw wrongState(stored.run, "cancelled");
  return interrupt(store, stored, { to: "CANCELLED", cause: "cancelled", changes: { stop_reason } });
}

export function pause(store: Store, stored: StoredRun): Promise<StoredRun> {
  const { run } = stored;
  if (!canMove(run.state, "PAUSED_HUMAN_DECISION")) throw wrongState(run, "paused");
  const changes = {
    resume_state: run.resume_state ?? run.state,
    stop_reason: "A person paused it.",
    stop_hint: "`repopilot resume` goes on.",
  };
  return interrupt(store, stored, { to: "PAUSED_HUMAN_DECISION", cause: "paused", changes });
}

export interface Resumption extends Pick<Decision, "note"> {
  /** Ends a quota pause before it is due. */
  now?: boolean;
}

/** Makes a paused run ready to be driven. It passes no gate: that takes `approve`. */
export async function resume(store: Store, stored: StoredRun, resumption: Resumption = {}): Promise<StoredRun> {
  const { run, attempts } = stored;
  const [note, last] = [noteOf(resumption), attempts.at(-1)];
  const canGoOn =
    run.state === "PAUSED_QUOTA"
      ? resumption.now || isDue(run, new Date())
      : run.state === "PAUSED_HUMAN_DECISION" && !(last && needsSettling(last));
  if (canGoOn) {
    const changes = withNote(run, note, note !== undefined || hasQuestion(run));
    return move(store, stored, { to: resumeStateOf(stored), cause: "resumed", changes });
  }
  if (!note) return stored;
  if (!canMove(run.state, "CANCELLED")) throw wrongState(run, "given a note");
  return store.runs.update(stored, { changes: withNote(run, note), event: { type: "noted", data: {} } });
}

/** Takes a run that has nothing left to do by itself out of the list. */
export async function archive(store: Store, stored: StoredRun): Promise<StoredRun> {
  const { run } = stored;
  if (["running", "paused", "awaiting_approval"].includes(statusOf(run.state))) throw wrongState(run, "archived");
  if (run.archived_at) return stored;
  return store.runs.update(stored, { changes: { archived_at: now() }, event: { type: "archived", data: {} } });
}
