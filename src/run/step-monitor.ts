// What goes on beside a step: counting its time, and cutting it off.
import { type Run, StepFailure } from "../core/run.js";
import { RunChanged } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { CLOCK_TOPIC, spentSoFar } from "./spending.js";

const TICK_MS = 250;
/** At most this much working time is forgotten in a crash. */
const CLOCK_SAVE_SECONDS = 2;

export class OutOfTime extends StepFailure {
  constructor(seconds: number) {
    const hint = "`repopilot handoff` passes the work to a new run, which can have a larger --max-seconds.";
    super("RETRYABLE_TIMEOUT", `The run has used its ${seconds} seconds.`, hint);
  }
}

export interface StepMonitor extends AsyncDisposable {
  secondsUsed(): number;
}

/** Aborts `cutOff` when the run's time is up, or when a person changes the run. */
export async function monitorStep(store: Store, run: Run, cutOff: AbortController): Promise<StepMonitor> {
  const { max_seconds = Number.POSITIVE_INFINITY } = run.spec.grants;
  const [before, started] = [(await spentSoFar(store, run)).seconds, performance.now()];
  const secondsUsed = () => before + (performance.now() - started) / 1000;
  const checkTime = () => secondsUsed() >= max_seconds && cutOff.abort(new OutOfTime(max_seconds));
  let saved = before;
  let lastTick = Promise.resolve();
  const tick = async () => {
    if ((await store.runs.versionOf(run.id)) !== run.version) cutOff.abort(new RunChanged(run.id));
    checkTime();
    if (secondsUsed() - saved < CLOCK_SAVE_SECONDS) return;
    saved = secondsUsed();
    await store.notes.set(CLOCK_TOPIC, run.id, saved);
  };
  checkTime();
  const timer = setInterval(() => {
    // A store that fails here also fails the step's own write, which reports it.
    lastTick = lastTick.then(tick).catch(() => {});
  }, TICK_MS);
  return {
    secondsUsed,
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      await lastTick;
    },
  };
}
