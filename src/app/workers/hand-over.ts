// The submitter's side: give a run to the workers, and wait for its next stop.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../core/errors.js";
import type { Run, RunSpec } from "../../core/run.js";
import { type PackedCommit, packCommit } from "../../git/packed-commit.js";
import { isDue } from "../../run/retries.js";
import { isWorking } from "../../run/transitions.js";
import { leaseOfRun } from "../../store/leases.js";
import type { StoredRun } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import type { App } from "../app.js";
import { openTrees, treeOfBase } from "../runs/workspace.js";
import { hasStepAhead, liveWorkers, whyWaiting } from "./registry.js";

const POLL_MS = 250;

async function keepPack({ notes, blobs }: Store, key: string, make: () => Promise<Buffer>): Promise<string> {
  const known = await notes.get<string>("packs", key);
  if (known && (await blobs.renew(known))) return known;
  const hash = await blobs.put(await make());
  await notes.set("packs", key, hash);
  return hash;
}

/** Whether the workers are to drive this run. `--no-queue` takes it back from them. */
export async function isForWorkers({ store, queue }: App, id: string): Promise<boolean> {
  if (store.engine === "sqlite") return false;
  if (queue === false) await store.handovers.delete(id);
  return queue ?? (await store.handovers.get(id)) !== undefined;
}

async function packBase(app: App, { repository, base }: RunSpec, mayUseRemotes: boolean): Promise<PackedCommit[]> {
  await using trees = await openTrees(app, repository);
  await treeOfBase(app, trees, base);
  return await packCommit(repository, base.commit, {
    // The checkout knows nothing of where a commit that it lacks was pushed.
    useRemotes: mayUseRemotes && !base.pack_sha256,
    objects: trees.objects,
    keep: (key, make) => keepPack(app.store, key, make),
  });
}

/** Only the first hand-over needs the checkout, so a run can be approved or resumed from any machine. */
export async function handOver(app: App, id: string): Promise<void> {
  const { store } = app;
  const { run } = await store.runs.getChecked(id);
  const earlier = await store.handovers.get(id);
  if (!earlier || (earlier.remote_failed && existsSync(run.spec.repository))) {
    await store.handovers.set(id, { parcels: await packBase(app, run.spec, !earlier) });
  }
  if (hasStepAhead(run)) await (await store.queue()).send([run]);
}

async function describe(store: Store, { id, state, spec }: Run): Promise<string> {
  const isTaken = await store.leases.isHeld(leaseOfRun(id));
  if (!isTaken && !(await store.handovers.get(id))) {
    // Workers also let go of a run whose record was changed.
    await store.runs.getChecked(id);
    throw new UserError("taken-back", `Run ${id} was taken back from the workers.`, `See \`repopilot status ${id}\`.`);
  }
  return `Run ${id}: ${isTaken ? `a worker is at ${state}` : whyWaiting(await liveWorkers(store), spec)}`;
}

/** Like `drive`, but the steps are taken elsewhere, and go on if this process ends. */
export async function driveOnWorkers(app: App, id: string): Promise<StoredRun> {
  const { store, progress, signal } = app;
  await handOver(app, id);
  for (let told = ""; !signal.aborted; await sleep(POLL_MS)) {
    const stored = await store.runs.get(id);
    if (!isWorking(stored.run.state) && !isDue(stored.run, new Date())) return store.runs.getChecked(id);
    const status = await describe(store, stored.run);
    if (status !== told) progress(status);
    told = status;
  }
  throw new UserError(
    "interrupted",
    `Run ${id} goes on with the workers.`,
    `Follow it again with \`repopilot resume ${id}\`, or stop it with \`repopilot cancel ${id}\`.`,
  );
}
