import { UserError } from "../../core/errors.js";
import { apply } from "../../run/applying.js";
import { drive } from "../../run/drive.js";
import { undo } from "../../run/undoing.js";
import type { StoredRun } from "../../store/runs.js";
import type { App } from "../app.js";
import { requireOwnCheckout } from "../server/repositories.js";
import { pruneStore } from "../storage/retention.js";
import { driveOnWorkers, isForWorkers } from "../workers/hand-over.js";
import { findRun, repositoryHere } from "./runs.js";
import { type RunView, runView } from "./views.js";
import { openWorkspace } from "./workspace.js";

async function applyStored(app: App, stored: StoredRun): Promise<StoredRun> {
  if (stored.run.spec.fake) {
    const message = `Run ${stored.run.id} is fake: nothing was proven, so nothing can be applied.`;
    throw new UserError("fake-run", message, "Start the job without --fake.");
  }
  await requireOwnCheckout(app, stored.run.spec.repository);
  app.justUndone.length = 0;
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

/** The run that was applied last, which need not be the newest. */
async function lastApplied(app: App): Promise<string> {
  const repository = await repositoryHere(app);
  // An undo that is repeated after it was cut off must not go on to take out a second patch.
  const repeated = app.justUndone.find(({ spec }) => !repository || spec.repository === repository);
  if (repeated) return repeated.id;
  const { runs } = app.store;
  const applied = await runs.list({ repository, states: ["APPLIED", "UNDOING"], includeArchived: true, limit: 1000 });
  let last = { id: "last", at: "" };
  for (const { run } of applied) {
    const at = (await runs.events(run.id)).findLast(({ type }) => type === "applied")?.at ?? "";
    if (at > last.at) last = { id: run.id, at };
  }
  return last.id;
}

export async function undoRun(app: App, name: string): Promise<RunView> {
  const stored = await findRun(app, name.toLowerCase() === "last" ? await lastApplied(app) : name);
  const isDone = app.justUndone
    .splice(0)
    .some(({ id, version }) => id === stored.run.id && version === stored.run.version);
  return runView(isDone ? stored : await undo(app.store, stored));
}
