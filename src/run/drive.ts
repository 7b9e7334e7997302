import { messageOf, UserError } from "../core/errors.js";
import { NOTHING_SPENT, type Run, StepFailure } from "../core/run.js";
import { redact } from "../core/secrets.js";
import type { Fence, Lease } from "../store/leases.js";
import { leaseOfRun } from "../store/leases.js";
import { RunChanged, type StoredRun } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { agentWarnings } from "./agent-warnings.js";
import { afterFailure, afterSuccess, failed, isDue, roleIn } from "./retries.js";
import { resumeStateOf } from "./route.js";
import { addSpent, tallySpending } from "./spending.js";
import type { Step, StepContext, Workspace } from "./step.js";
import { monitorStep, OutOfTime } from "./step-monitor.js";
import { baseline } from "./steps/baseline.js";
import { audit, review } from "./steps/critique.js";
import { fastTests } from "./steps/fast-tests.js";
import { finalTests } from "./steps/final-tests.js";
import { implement } from "./steps/implement.js";
import { plan } from "./steps/plan.js";
import { reproduce } from "./steps/reproduce.js";
import { scope } from "./steps/scope.js";
import { tournament } from "./steps/tournament.js";
import { isWorking, type Move, move, type WorkingState } from "./transitions.js";

const steps: Record<WorkingState, Step> = {
  CREATED: async () => ({ to: "PLAN_VALIDATION" }),
  PLAN_VALIDATION: plan,
  BASELINE_VALIDATION: baseline,
  IMPLEMENTATION: (context) => {
    const { spec, reproduction } = context.run;
    return (spec.reproduce && !reproduction ? reproduce : spec.arms ? tournament : implement)(context);
  },
  SCOPE_VALIDATION: scope,
  FAST_TESTS: fastTests,
  AUDIT: audit,
  REVIEW: review,
  CORRECTION: implement,
  FINAL_TESTS: finalTests,
};

export type OpenWorkspace = (run: Run, signal: AbortSignal) => Promise<Workspace>;

async function leaseRun(store: Store, id: string): Promise<Lease> {
  const lease = await store.leases.acquire(leaseOfRun(id));
  if (lease) return lease;
  throw new UserError(
    "run-busy",
    `Another process is working on run ${id}.`,
    `Follow it with \`repopilot watch ${id}\`.`,
  );
}

/**
 * Runs steps until the run stops: to wait, or for good. A quota pause that is due ends first. An abort or a `UserError`
 * leaves the run where it is, to be resumed. If a person cancels or pauses it meanwhile, the step is cut off and the
 * run is returned as they left it.
 */
export async function drive(
  store: Store,
  id: string,
  open: OpenWorkspace,
  interrupt: AbortSignal,
  maxSteps = Number.POSITIVE_INFINITY,
): Promise<StoredRun> {
  await using fence = await leaseRun(store, id);
  let stepsLeft = maxSteps;
  const driveFromStore = async (): Promise<StoredRun> => {
    let stored: StoredRun = await store.runs.getChecked(id);
    if (isDue(stored.run, new Date()))
      stored = await move(store, stored, { to: resumeStateOf(stored), cause: "woke", fence });
    if (!isWorking(stored.run.state)) return stored;
    const cutOff = new AbortController();
    await using workspace = await open(stored.run, AbortSignal.any([interrupt, fence.signal, cutOff.signal]));
    for (; stepsLeft > 0 && isWorking(stored.run.state); stepsLeft--) {
      stored = await advance(steps[stored.run.state], { ...stored, workspace, fence }, cutOff);
    }
    return stored;
  };
  // A person's change cuts the step off. If they have also resumed the run by now, it goes on from their version.
  for (;;) {
    const stopped = await driveFromStore().catch((error) =>
      error instanceof RunChanged ? undefined : Promise.reject(error),
    );
    if (stopped) return stopped;
  }
}

/** Takes one step, and writes its move together with what it used. */
async function advance(
  step: Step,
  context: StoredRun & { workspace: Workspace; fence: Fence },
  cutOff: AbortController,
): Promise<StoredRun> {
  const { run, attempts, workspace, fence } = context;
  const monitor = await monitorStep(workspace.store, run, cutOff);
  const { secondsUsed } = monitor;
  const next = await take(step, { ...context, secondsUsed }).finally(() => monitor[Symbol.asyncDispose]());
  const { total, step: spent } = await tallySpending(workspace.store, run, secondsUsed());
  // Asking for a new patch is no part of the old one's cost.
  const attempt = next.attempts?.at(-1) ?? (roleIn(run.state) === "implementer" ? undefined : attempts.at(-1));
  return move(workspace.store, context, {
    ...next,
    changes: { ...next.changes, ...(await agentWarnings(workspace.store, run)), spent: total },
    attempts: attempt && [{ ...attempt, spent: addSpent(attempt.spent ?? NOTHING_SPENT, spent) }],
    spent,
    fence,
  });
}

async function take(step: Step, context: StepContext): Promise<Move> {
  const { signal } = context.workspace;
  try {
    signal.throwIfAborted();
    return afterSuccess(context.run, await step(context));
  } catch (error) {
    if (signal.reason instanceof OutOfTime) return failed(signal.reason);
    signal.throwIfAborted();
    if (error instanceof UserError) throw error;
    if (error instanceof StepFailure) return afterFailure(context.run, error, new Date());
    const hint = "This is a fault in RepoPilot. Please report it.";
    return failed(new StepFailure("INTERNAL_ORCHESTRATOR_ERROR", messageOf(error), hint));
  }
}

/** Where no terminal shows an error, the run carries it, and waits for a person instead of failing again and again. */
export async function setAside(store: Store, id: string, reason: string, stop_hint: string): Promise<void> {
  await using fence = await store.leases.acquire(leaseOfRun(id));
  const stored = await store.runs.getChecked(id);
  if (!fence || !isWorking(stored.run.state)) return;
  const changes = { resume_state: stored.run.state, stop_reason: redact(reason), stop_hint };
  await move(store, stored, { to: "PAUSED_HUMAN_DECISION", cause: "paused", changes, fence });
}
