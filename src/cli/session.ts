import type { Command } from "commander";
import type { App } from "../app/app.js";
import { once } from "../core/collections.js";
import { printJson, progress, stopProgress } from "./terminal.js";

export const interruption = new AbortController();

/** The first signal asks the work to stop and clean up. A second one is left to end the process. */
export const listenForInterrupts = once(() => {
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => interruption.abort());
});

export interface Session {
  app: App;
  json: boolean;
  /** Prints `value` under --json, and otherwise the text for people. */
  show(value: unknown, text: () => string | Promise<string>): Promise<void>;
}

/** Opens the app with the global options, for the length of one command. */
export async function inSession(command: Command, work: (session: Session) => Promise<void>): Promise<void> {
  const { C: folder = ".", db, json = false, queue } = command.optsWithGlobals();
  listenForInterrupts();
  const { openApp } = await import("../app/app.js");
  await using app = await openApp({ folder, db, queue, progress, signal: interruption.signal });
  const show: Session["show"] = async (value, text) => {
    await stopProgress();
    if (json) printJson(value);
    else process.stdout.write(`${await text()}\n`);
  };
  try {
    await work({ app, json, show });
  } finally {
    await stopProgress();
  }
}
