// Each records a person's decision and returns at once. `driveRun` then takes the run to its next stop.
import {
  approve,
  archive,
  cancel,
  type Decision,
  pause,
  type Resumption,
  reject,
  requestChanges,
  resume,
} from "../../run/decisions.js";
import { RunChanged } from "../../store/runs.js";
import type { App } from "../app.js";
import { findRun } from "./runs.js";
import { type RunView, runView } from "./views.js";

export async function approveRun(app: App, name: string, decision: Decision = {}): Promise<RunView> {
  return runView(await approve(app.store, await findRun(app, name), decision));
}

export async function rejectRun(app: App, name: string, decision: Decision = {}): Promise<RunView> {
  return runView(await reject(app.store, await findRun(app, name), decision));
}

export async function requestRunChanges(
  app: App,
  name: string,
  decision: Decision & { note: string },
): Promise<RunView> {
  return runView(await requestChanges(app.store, await findRun(app, name), decision));
}

/** A run that is being driven moves on by itself, which must not make a person's stop miss. */
async function despiteProgress(app: App, name: string, stop: typeof pause): Promise<RunView> {
  for (;;) {
    try {
      return runView(await stop(app.store, await findRun(app, name)));
    } catch (error) {
      if (!(error instanceof RunChanged)) throw error;
    }
  }
}

export function cancelRun(app: App, name: string): Promise<RunView> {
  return despiteProgress(app, name, cancel);
}

export function pauseRun(app: App, name: string): Promise<RunView> {
  return despiteProgress(app, name, pause);
}

/** A quota pause that is not yet due stays, unless `now` is set. */
export async function resumeRun(app: App, name: string, resumption?: Resumption): Promise<RunView> {
  return runView(await resume(app.store, await findRun(app, name), resumption));
}

export async function archiveRun(app: App, name: string): Promise<RunView> {
  return runView(await archive(app.store, await findRun(app, name)));
}
