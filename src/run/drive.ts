import { messageOf, UserError } from "../core/errors.js";
import { type Run, StepFailure } from "../core/run.js";
import { redact } from "../core/secrets.js";
import type { Lease } from "../store/leases.js";
import { RunChanged, type StoredRun } from "../store/runs.js";
import type { Store } from "../store/store.js";
import type { Step, StepContext, Workspace } from "./step.js";
import { baseline } from "./steps/baseline.js";
import { fastTests } from "./steps/fast-tests.js";
import { finalTests } from "./steps/final-tests.js";
import { implement } from "./steps/implement.js";
import { plan } from "./steps/plan.js";
import { scope } from "./steps/scope.js";
import { isWorking, type Move, move, type WorkingState } from "./transitions.js";

const WATCH_INTERVAL_MS = 500;

const steps: Partial<Record<WorkingState, Step>> = {
  CREATED: async () => ({ to: "PLAN_VALIDATION" }),
  PLAN_VALIDATION: plan,
  BASELINE_VALIDATION: baseline,
  IMPLEMENTATION: implement,
  SCOPE_VALIDATION: scope,
  FAST_TESTS: fastTests,
  CORRECTION: implement,
  FINAL_TESTS: finalTests,
};

export type OpenWorkspace = (run: Run, signal: AbortSignal) => Promise<Workspace>;

export async function leaseRun(store: Store, id: string): Promise<Lease> {
  const lease = await store.leases.acquire(`run ${id}`);
  if (lease) return lease;
  throw new UserError(
    "run-busy",
    `Another process is working on run ${id}.`,
    `Follow it with \`repopilot status ${id}\`.`,
  );
}

/**
 * Runs steps until the run stops: to wait, or for good. An abort or a `UserError` leaves it where it is, to be resumed.
 * If a person cancels or pauses it meanwhile, the step is cut off and the run is returned as they left it.
 */
export async function drive(store: Store, id: string, open: OpenWorkspace, interrupt: AbortSignal): Promise<StoredRun> {
  await using lease = await leaseRun(store, id);
  let stored: StoredRun = await store.runs.getChecked(id);
  if (!isWorking(stored.run.state)) return stored;
  const overtaken = new AbortController();
  const signal = AbortSignal.any([interrupt, lease.signal, overtaken.signal]);
  await using workspace = await open(stored.run, signal);
  try {
    for (let state = stored.run.state as Run["state"]; isWorking(state); state = stored.run.state) {
      using _watch = watchVersion(store, stored.run, overtaken);
      const next = await take(state, { ...stored, workspace, fence: lease });
      _watch[Symbol.dispose]();
      stored = await move(store, stored, { ...next, fence: lease });
    }
    return stored;
  } catch (error) {
    if (error instanceof RunChanged) return await store.runs.get(id);
    throw error;
  }
}

function watchVersion(store: Store, { id, version }: Run, overtaken: AbortController): Disposable {
  let isWatching = true;
  const timer = setInterval(async () => {
    const seen = await store.runs.versionOf(id).catch(() => version);
    if (isWatching && seen !== version) overtaken.abort(new RunChanged(id));
  }, WATCH_INTERVAL_MS);
  return {
    [Symbol.dispose]() {
      isWatching = false;
      clearInterval(timer);
    },
  };
}

async function take(state: WorkingState, context: StepContext): Promise<Move> {
  const { signal } = context.workspace;
  try {
    signal.throwIfAborted();
    const step = steps[state];
    if (!step) throw new Error(`No step is known for ${state}.`);
    return await step(context);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof UserError) throw error;
    const hint = "This is a fault in RepoPilot. Please report it.";
    const failure =
      error instanceof StepFailure ? error : new StepFailure("INTERNAL_ORCHESTRATOR_ERROR", messageOf(error), hint);
    const changes = {
      failure_class: failure.failureClass,
      stop_reason: redact(failure.message),
      stop_hint: failure.hint,
    };
    if (failure.failureClass !== "RETRYABLE_QUOTA") return { to: "FAILED", changes };
    return {
      to: "PAUSED_QUOTA",
      changes: { ...changes, resume_state: state, wake_at: failure.retryAt?.toISOString() },
    };
  }
}
