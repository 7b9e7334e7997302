import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { hasCode, UserError } from "../core/errors.js";
import { isWithin } from "../core/paths.js";
import type { Progress, Run } from "../core/run.js";
import { sweep } from "../git/temporary.js";
import { parseLocation } from "../store/location.js";
import { Store } from "../store/store.js";
import { homeOf } from "./home.js";

export interface AppOptions {
  /** The folder that the user is in: where a checkout is looked for. */
  folder: string;
  /** Another store than the one in the home folder. */
  db?: string;
  env?: NodeJS.ProcessEnv;
  progress?: Progress;
  signal?: AbortSignal;
  leaseMs?: number;
  /** True hands runs to the workers, and false takes them back. Left out, a run stays with whoever has it. */
  queue?: boolean;
}

/** What every use case starts from. A server spreads it to give one request its own folder, progress or signal. */
export interface App extends AsyncDisposable {
  folder: string;
  env: NodeJS.ProcessEnv;
  /** REPOPILOT_HOME. */
  home: string;
  temporaryRoot: string;
  /** Safe to print: it holds no password. */
  storeLocation: string;
  store: Store;
  /** The runs whose undo was cut off earlier, and was completed when this opened. */
  justUndone: Run[];
  queue?: boolean;
  progress: Progress;
  signal: AbortSignal;
}

export function embeddedStoreOf(home: string): string {
  return join(home, "repopilot.db");
}

export function requirePostgres(location: string, who: string): void {
  const { engine, shown } = parseLocation(location);
  if (engine === "postgres") return;
  const hint = "Set REPOPILOT_DATABASE_URL to postgresql://USER:PASSWORD@HOST/DATABASE.";
  throw new UserError("needs-postgres", `${who} a PostgreSQL store, and this one is the file ${shown}.`, hint);
}

export async function openApp({
  folder,
  db,
  env = process.env,
  progress = () => {},
  signal = new AbortController().signal,
  leaseMs,
  queue,
}: AppOptions): Promise<App> {
  const home = homeOf(env);
  const temporaryRoot = join(home, "tmp");
  const location = db ?? (env.REPOPILOT_DATABASE_URL || embeddedStoreOf(home));
  if (queue) requirePostgres(location, "Workers need");
  const store = await Store.open(location, { leaseMs });
  let justUndone: Run[];
  try {
    await sweep(temporaryRoot);
    justUndone = await recoverCheckouts(store, folder, progress);
  } catch (error) {
    await store[Symbol.asyncDispose]();
    throw error;
  }
  return {
    folder: resolve(folder),
    env,
    home,
    temporaryRoot,
    storeLocation: store.location,
    store,
    justUndone,
    queue,
    progress,
    signal,
    [Symbol.asyncDispose]: () => store[Symbol.asyncDispose](),
  };
}

/**
 * Whatever the command, no checkout stays half written after a crash. One that cannot be mended stops only apply and
 * undo, and only there. Returns the runs whose undo it completed.
 */
async function recoverCheckouts(store: Store, folder: string, progress: Progress): Promise<Run[]> {
  const undone: Run[] = [];
  for (const stored of await store.runs.list({ states: ["APPLYING", "UNDOING"], includeArchived: true, limit: 100 })) {
    const { id, spec } = stored.run;
    const recovered = await (await import("../run/undoing.js")).recover(store, stored).catch(async (error) => {
      if (hasCode(error, "record-changed")) {
        progress(`Run ${id} was cut off in ${spec.repository}, and its journal is damaged.`);
      } else if (!(error instanceof UserError)) throw error;
      else if (isWithin(await realpath(folder).catch(() => folder), spec.repository)) {
        progress(`${error.message} ${error.hint}`);
      }
    });
    if (recovered) progress(`Run ${id}: ${recovered.run.stop_reason ?? "an undo that was cut off is now complete."}`);
    if (recovered?.run.state === "UNDONE") undone.push(recovered.run);
  }
  return undone;
}
