// A worker's turn on one run: from where it stands to its next stop.

import { hasCode, messageOf, UserError } from "../../core/errors.js";
import type { Run } from "../../core/run.js";
import type { ServerGrants } from "../../core/server-grants.js";
import { drive, setAside } from "../../run/drive.js";
import { isDue } from "../../run/retries.js";
import { isWorking } from "../../run/transitions.js";
import type { Handover } from "../../store/handovers.js";
import type { App } from "../app.js";
import type { Log } from "../monitoring/log.js";
import { openWorkspace } from "../runs/workspace.js";
import { openMirror } from "./mirrors.js";
import { hasStepAhead, lackingGrants } from "./registry.js";

const MAX_STARTS = 5;

/** Nothing is wrong with the run: another process has it or has changed it, or the store is away for now. */
const PASSING = ["run-busy", "run-changed", "lease-lost", "store-unavailable"];

export interface Worker {
  name: string;
  grants: ServerGrants;
  log: Log;
}

async function openOnMirror(app: App, { grants }: Worker, run: Run, { parcels }: Handover) {
  if ((await app.store.handovers.countStart(run)) > MAX_STARTS) {
    const message = `${MAX_STARTS} workers in a row stopped in ${run.state} without a word.`;
    throw new UserError("workers-lost", message, "See their logs and their memory limits, then `repopilot resume`.");
  }
  const repository = await openMirror(app, run.spec.repository, parcels);
  const proof = { ...run.spec.proof, sandbox: grants.sandbox ?? run.spec.proof.sandbox };
  return openWorkspace({ ...app, folder: repository }, { ...run, spec: { ...run.spec, repository, proof } });
}

async function pauseFor({ store }: App, worker: Worker, id: string, handover: Handover, error: unknown) {
  if (hasCode(error, "remote-unreadable")) await store.handovers.set(id, { ...handover, remote_failed: true });
  if (hasCode(error, "record-changed") && !(await store.runs.getChecked(id).catch(() => undefined))) {
    // A new event would vouch for the changed record.
    await store.handovers.delete(id);
    throw error;
  }
  const hint = error instanceof UserError ? error.hint : "See the worker's log, then `repopilot resume`.";
  await setAside(store, id, `On the worker ${worker.name}: ${messageOf(error)}`, hint);
}

/** Gives the run back if it has a further step for the queue. Aborting `app.signal` leaves it to another worker. */
export async function workOnRun(app: App, worker: Worker, id: string): Promise<Run | undefined> {
  const { store } = app;
  const handover = await store.handovers.get(id);
  if (!handover) return undefined;
  const stored = await store.runs.get(id);
  // A wake-up may be from an earlier pause, or early by this machine's clock. The next sweep sends it again.
  if (!isWorking(stored.run.state) && !isDue(stored.run, new Date())) return undefined;
  const lacking = lackingGrants(worker.grants, stored.run.spec);
  if (lacking.length > 0) {
    worker.log("info", "run-declined", { run_id: id, lacking });
    return undefined;
  }
  try {
    await drive(store, id, (run, signal) => openOnMirror({ ...app, signal }, worker, run, handover), app.signal);
  } catch (error) {
    if (hasCode(error, ...PASSING)) throw error;
    if (app.signal.aborted) await store.handovers.forgetStarts(id);
    else await pauseFor(app, worker, id, handover, error);
  }
  const { run } = await store.runs.get(id);
  return hasStepAhead(run) ? run : undefined;
}
