// Following a run as it moves. The store is asked, so it does not matter which process drives the run.
import { setTimeout as sleep } from "node:timers/promises";
import type { RunEvent } from "../../core/run.js";
import { type Status, statusOf } from "../../core/status.js";
import type { App } from "../app.js";
import { getRun } from "../runs/runs.js";
import type { RunView } from "../runs/views.js";

const LOOK_EVERY_MS = 200;
const UNDECIDED: readonly Status[] = ["running", "awaiting_approval", "paused"];

const rest = ({ signal }: App) => sleep(LOOK_EVERY_MS, undefined, { signal }).catch(() => {});

/** The run at its next stop, or as it is when the time is up. */
export async function awaitStop(app: App, name: string, seconds: number): Promise<RunView> {
  const deadline = Date.now() + seconds * 1000;
  let run = await getRun(app, name);
  while (run.status === "running" && Date.now() < deadline && !app.signal.aborted) {
    await rest(app);
    run = await getRun(app, run.run_id);
  }
  return run;
}

/** At each look, the events that are new: often none. It ends with the run's outcome, or with `app.signal`. */
export async function* watchEvents(app: App, id: string, after: number): AsyncGenerator<RunEvent[]> {
  let seen = after;
  while (!app.signal.aborted) {
    const { run } = await app.store.runs.get(id);
    const events = run.version > seen ? await app.store.runs.events(id, seen) : [];
    seen = events.at(-1)?.seq ?? seen;
    yield events;
    if (!UNDECIDED.includes(statusOf(run.state))) return;
    await rest(app);
  }
}
