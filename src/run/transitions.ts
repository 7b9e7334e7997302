import type { Spent, State } from "../core/run.js";
import type { StoredRun, Update } from "../store/runs.js";
import type { Store } from "../store/store.js";

/** The states in which a step is due, and where each step may lead. */
const WORKING = {
  CREATED: ["PLAN_VALIDATION"],
  PLAN_VALIDATION: ["PLANNED", "BASELINE_VALIDATION"],
  BASELINE_VALIDATION: ["IMPLEMENTATION"],
  // A tournament takes one step for each arm, and --reproduce one for its test.
  IMPLEMENTATION: ["IMPLEMENTATION", "SCOPE_VALIDATION"],
  SCOPE_VALIDATION: ["AWAITING_APPROVAL", "FAST_TESTS", "CORRECTION"],
  FAST_TESTS: ["AUDIT", "REVIEW", "FINAL_TESTS", "CORRECTION"],
  AUDIT: ["REVIEW", "FINAL_TESTS", "CORRECTION"],
  REVIEW: ["FINAL_TESTS", "CORRECTION"],
  CORRECTION: ["SCOPE_VALIDATION"],
  FINAL_TESTS: ["READY_FOR_HUMAN_REVIEW", "CORRECTION"],
} as const satisfies Partial<Record<State, readonly State[]>>;

export type WorkingState = keyof typeof WORKING;

export const WORKING_STATES = Object.keys(WORKING) as WorkingState[];
const ENDS: State[] = ["FAILED", "CANCELLED", "REJECTED"];
const STOPS: State[] = ["PAUSED_QUOTA", "PAUSED_HUMAN_DECISION", ...ENDS];

const TRANSITIONS: Record<State, readonly State[]> = {
  ...(Object.fromEntries(WORKING_STATES.map((state) => [state, [...WORKING[state], ...STOPS]])) as Record<
    WorkingState,
    State[]
  >),
  AWAITING_APPROVAL: ["FAST_TESTS", "CORRECTION", ...ENDS],
  PAUSED_QUOTA: [...WORKING_STATES, "PAUSED_HUMAN_DECISION", ...ENDS],
  PAUSED_HUMAN_DECISION: [...WORKING_STATES, ...ENDS],
  READY_FOR_HUMAN_REVIEW: ["APPLYING", "CORRECTION", "CANCELLED", "REJECTED"],
  APPLYING: ["APPLIED", "READY_FOR_HUMAN_REVIEW"],
  APPLIED: ["UNDOING"],
  UNDOING: ["UNDONE"],
  UNDONE: ["APPLYING"],
  PLANNED: [],
  FAILED: [],
  CANCELLED: [],
  REJECTED: [],
};

export function isWorking(state: State): state is WorkingState {
  return state in WORKING;
}

export function canMove(from: State, to: State): boolean {
  return TRANSITIONS[from].includes(to);
}

export interface Move extends Partial<Pick<Update, "changes" | "attempts" | "fence">> {
  to: State;
  /** The event's type, when a person or a recovery makes the move. */
  cause?: string;
  /** What the step used. */
  spent?: Spent;
}

/** The only way in which a run changes state. Why it last stopped is cleared unless the move says it anew. */
export function move(
  store: Store,
  stored: StoredRun,
  { to, cause = "transition", changes, spent, ...rest }: Move,
): Promise<StoredRun> {
  const from = stored.run.state;
  if (!canMove(from, to)) throw new Error(`Run ${stored.run.id} cannot go from ${from} to ${to}.`);
  if (to === "APPLYING" && stored.run.spec.fake)
    throw new Error(`Run ${stored.run.id} is fake, and cannot be applied.`);
  const cleared = {
    resume_state: undefined,
    wake_at: undefined,
    stop_reason: undefined,
    stop_hint: undefined,
    failure_class: undefined,
  };
  const attempt = rest.attempts?.at(-1);
  const facts = {
    attempt: attempt?.number,
    verdict: attempt?.verdict === stored.attempts[(attempt?.number ?? 0) - 1]?.verdict ? undefined : attempt?.verdict,
    reason: changes?.stop_reason,
    failure_class: changes?.failure_class,
    wake_at: changes?.wake_at,
    spent,
  };
  return store.runs.update(stored, {
    ...rest,
    changes: { ...cleared, ...changes, state: to },
    event: { type: cause, data: { from, to, ...facts } },
  });
}
