import { UserError } from "../../core/errors.js";
import { apply, undo } from "../../run/applying.js";
import { drive } from "../../run/drive.js";
import type { StoredRun } from "../../store/runs.js";
import type { App } from "../app.js";
import { requireOwnCheckout } from "../server/repositories.js";
import { pruneStore } from "../storage/retention.js";
import { driveOnWorkers, isForWorkers } from "../workers/hand-over.js";
import { findRun } from "./runs.js";
import { type RunView, runView } from "./views.js";
import { openWorkspace } from "./workspace.js";

async function applyStored(app: App, stored: StoredRun): Promise<StoredRun> {
  if (stored.run.spec.fake) {
    const message = `Run ${stored.run.id} is fake: nothing was proven, so nothing can be applied.`;
    throw new UserError("fake-run", message, "Start the job without --fake.");
  }
  await requireOwnCheckout(app, stored.run.spec.repository);
  await using workspace = await openWorkspace(app, stored.run);
  return await apply(workspace, stored);
}

export function interrupted(id: string): UserError {
  const hint = `Go on with \`repopilot resume ${id}\`.`;
  return new UserError("interrupted", `Run ${id} was interrupted. Nothing is lost.`, hint);
}

function driveHere(app: App, id: string): Promise<StoredRun> {
  return drive(app.store, id, (run, signal) => openWorkspace(app, run, signal), app.signal).catch((error) => {
    throw app.signal.aborted ? interrupted(id) : error;
  });
}

/** Takes a run to its next stop, and applies a fresh pass if that was granted. */
export async function driveRun(app: App, id: string): Promise<RunView> {
  const before = await app.store.runs.get(id);
  await pruneStore(app);
  const stored = (await isForWorkers(app, id)) ? await driveOnWorkers(app, id) : await driveHere(app, id);
  const { run, attempts } = stored;
  const isFreshPass =
    before.run.state !== run.state &&
    run.state === "READY_FOR_HUMAN_REVIEW" &&
    attempts.at(-1)?.verdict?.startsWith("PASS");
  return runView(isFreshPass && run.spec.grants.apply ? await applyStored(app, stored) : stored);
}

export async function applyRun(app: App, name: string): Promise<RunView> {
  return runView(await applyStored(app, await findRun(app, name)));
}

export async function undoRun(app: App, name: string): Promise<RunView> {
  return runView(await undo(app.store, await findRun(app, name)));
}
