// Each records a person's decision and returns at once. `driveRun` then takes the run to its next stop.
import { approve, cancel, type Decision, pause, reject, requestChanges, resume } from "../run/decisions.js";
import type { App } from "./app.js";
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

export async function cancelRun(app: App, name: string): Promise<RunView> {
  return runView(await cancel(app.store, await findRun(app, name)));
}

export async function pauseRun(app: App, name: string): Promise<RunView> {
  return runView(await pause(app.store, await findRun(app, name)));
}

export async function resumeRun(app: App, name: string): Promise<RunView> {
  return runView(await resume(app.store, await findRun(app, name)));
}
