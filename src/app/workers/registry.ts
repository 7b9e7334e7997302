// Which workers are alive, and which runs each may take.
import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Run, RunSpec, State } from "../../core/run.js";
import { missingFlags, type ServerGrants } from "../../core/server-grants.js";
import { WORKING_STATES } from "../../run/transitions.js";
import { leaseOfRun } from "../../store/leases.js";
import type { Store } from "../../store/store.js";

const WITH_STEP_AHEAD: readonly State[] = [...WORKING_STATES, "PAUSED_QUOTA"];
const TOPIC = "workers";
const leaseOfWorker = (name: string) => `worker ${name}`;

export interface RegisteredWorker extends AsyncDisposable {
  name: string;
}

/** What keeps a worker from a run. Applying is left out: it is done where the checkout is, never by a worker. */
export function lackingGrants(worker: ServerGrants, { grants, proof }: RunSpec): string[] {
  const wanted = { ...grants, apply: false, allow_new_dependencies: proof.allow_new_dependencies };
  const outlasts = worker.max_seconds !== undefined && grants.max_seconds === undefined;
  return [...missingFlags(worker, wanted), ...(outlasts ? ["no --max-seconds"] : [])];
}

export async function registerWorker(store: Store, grants: ServerGrants): Promise<RegisteredWorker> {
  const name = `${hostname()}-${randomBytes(3).toString("hex")}`;
  const lease = await store.leases.acquire(leaseOfWorker(name));
  await store.notes.set(TOPIC, leaseOfWorker(name), grants);
  return {
    name,
    async [Symbol.asyncDispose]() {
      await lease?.[Symbol.asyncDispose]();
      // Without its lease, the note counts for nothing.
      await store.notes.delete(TOPIC, leaseOfWorker(name)).catch(() => {});
    },
  };
}

export async function liveWorkers(store: Store): Promise<ServerGrants[]> {
  const [registered, held] = await Promise.all([
    store.notes.all<ServerGrants>(TOPIC),
    store.leases.heldNames(leaseOfWorker("")),
  ]);
  return held.flatMap((name) => registered.get(name) ?? []);
}

export function hasStepAhead({ state }: Run): boolean {
  return WITH_STEP_AHEAD.includes(state);
}

/** The workers' runs that have a step ahead, now or after a pause, and that no process holds. */
export async function unattendedRuns({ handovers, leases }: Store): Promise<Run[]> {
  const runs = await handovers.runsIn(WITH_STEP_AHEAD);
  const held = new Set(await leases.heldNames(leaseOfRun("")));
  return runs.filter(({ id }) => !held.has(leaseOfRun(id)));
}

/** What to tell a person whose run no worker has taken yet. */
export function whyWaiting(workers: readonly ServerGrants[], spec: RunSpec): string {
  const [nearest] = workers.map((worker) => lackingGrants(worker, spec)).sort((a, b) => a.length - b.length);
  if (!nearest) return "waiting for a worker; none is running. Start one with `repopilot worker`";
  return nearest.length > 0 ? `waiting for a worker started with ${nearest.join(" ")}` : "waiting for a free worker";
}
