import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, UserError } from "../../core/errors.js";
import type { Run } from "../../core/run.js";
import { plural } from "../../core/text.js";
import { isDue } from "../../run/retries.js";
import { isWorking, WORKING_STATES } from "../../run/transitions.js";
import { leaseOfRun } from "../../store/leases.js";
import type { App } from "../app.js";
import { driveRun, interrupted } from "../runs/drive.js";
import { findRun, getRun } from "../runs/runs.js";
import { type RunView, runView } from "../runs/views.js";

const POLL_MS = 500;
const MAX_WATCHED = 1000;

const needsNoPerson = ({ state }: Run) => isWorking(state) || state === "PAUSED_QUOTA";

async function unfinishedRuns({ store }: App): Promise<Run[]> {
  const found = await store.runs.list({ states: [...WORKING_STATES, "PAUSED_QUOTA"], limit: MAX_WATCHED });
  return found.map(({ run }) => run).reverse();
}

async function isDueNow({ store }: App, run: Run): Promise<boolean> {
  return (isWorking(run.state) || isDue(run, new Date())) && !(await store.leases.isHeld(leaseOfRun(run.id)));
}

/** The IDs of the runs that should go on now, oldest first: cut off in a step, or past the end of a quota pause. */
export async function dueRuns(app: App): Promise<string[]> {
  const due: string[] = [];
  for (const run of await unfinishedRuns(app)) if (await isDueNow(app, run)) due.push(run.id);
  return due;
}

/** Another process may get there first, which does as well. */
async function driveIfFree(app: App, id: string): Promise<void> {
  await driveRun(app, id).catch((error) => hasCode(error, "run-busy", "lease-lost") || Promise.reject(error));
}

function rest({ signal }: App): Promise<void> {
  return sleep(POLL_MS, undefined, { signal });
}

/** Drives a run, and waits out its quota pauses, until it ends or needs a person. */
export async function watchRun(app: App, name: string): Promise<RunView> {
  const { id } = (await findRun(app, name)).run;
  for (;;) {
    if (await isDueNow(app, (await app.store.runs.get(id)).run)) await driveIfFree(app, id);
    const stored = await app.store.runs.get(id);
    const { run } = stored;
    if (!needsNoPerson(run)) return runView(stored);
    app.progress(run.wake_at ? `Waiting until ${run.wake_at}: ${run.stop_reason}` : `${run.state}, in another process`);
    await rest(app).catch(() => Promise.reject(interrupted(id)));
  }
}

/** Like `watchRun`, for every run in the store. A run that cannot go on here is reported and left as it is. */
export async function watchAll(app: App): Promise<RunView[]> {
  const [seen, stuck] = [new Set<string>(), new Set<string>()];
  for (;;) {
    for (const id of (await dueRuns(app)).filter((due) => !stuck.has(due))) {
      seen.add(id);
      await driveIfFree(app, id).catch((error) => {
        if (app.signal.aborted || !(error instanceof UserError)) throw error;
        stuck.add(id);
        app.progress(`Run ${id} cannot go on: ${error.message} ${error.hint}`);
      });
    }
    const left = (await unfinishedRuns(app)).filter(({ id }) => !stuck.has(id));
    if (left.length === 0) return Promise.all([...seen].map((id) => getRun(app, id)));
    for (const { id } of left) seen.add(id);
    app.progress(`Waiting for ${plural(left.length, "run")}`);
    await rest(app);
  }
}
