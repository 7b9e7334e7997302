// Reading stored runs. Nothing here runs code or calls a provider.
import { UserError } from "../../core/errors.js";
import type { Evidence } from "../../core/evidence.js";
import type { Attempt, RunEvent } from "../../core/run.js";
import { openCheckout } from "../../git/checkout.js";
import type { RunFilter, StoredRun } from "../../store/runs.js";
import type { App } from "../app.js";
import { type RunView, runView } from "./views.js";

/** The checkout that the user is in, if any. */
export async function repositoryHere(app: App): Promise<string | undefined> {
  return (await openCheckout(app.folder).catch(() => undefined))?.root;
}

/** By ID, the start of one, or `last`. Refuses a run whose records were changed. */
export async function findRun(app: App, name: string): Promise<StoredRun & { events: RunEvent[] }> {
  const repository = name.toLowerCase() === "last" ? await repositoryHere(app) : undefined;
  return app.store.runs.getChecked(await app.store.runs.resolve(name, repository));
}

export async function getRun(app: App, name: string): Promise<RunView> {
  return runView(await findRun(app, name));
}

export async function listRuns(app: App, filter: RunFilter): Promise<RunView[]> {
  return (await app.store.runs.list(filter)).map(runView);
}

export async function getEvents(app: App, name: string): Promise<{ run_id: string; events: RunEvent[] }> {
  const { run, events } = await findRun(app, name);
  return { run_id: run.id, events };
}

/** The last attempt, unless a number is given. */
export function attemptOf({ run, attempts }: StoredRun, number?: number): Attempt {
  const attempt = number === undefined ? attempts.at(-1) : attempts.find((each) => each.number === number);
  if (attempt) return attempt;
  const message = `Run ${run.id} has no ${number === undefined ? "patch" : `attempt ${number}`}.`;
  throw new UserError("no-attempt", message, `See \`repopilot status ${run.id}\`.`);
}

export async function getDiff(
  app: App,
  name: string,
  number?: number,
): Promise<{ run_id: string; attempt: number; patch_sha256: string; diff: Buffer }> {
  const stored = await findRun(app, name);
  const { number: attempt, patch_sha256 } = attemptOf(stored, number);
  return { run_id: stored.run.id, attempt, patch_sha256, diff: await app.store.blobs.get(patch_sha256) };
}

/** Undefined if no test has run for the attempt. */
export async function getEvidence(app: App, name: string, number?: number): Promise<Evidence | undefined> {
  const { evidence_sha256 } = attemptOf(await findRun(app, name), number);
  return evidence_sha256 ? app.store.blobs.getJson(evidence_sha256) : undefined;
}
