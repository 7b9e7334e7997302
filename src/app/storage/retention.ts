// Keeps the store bounded. A run that waits for anything, or that `undo` needs, is never dropped.
import { groupBy } from "../../core/collections.js";
import { UserError } from "../../core/errors.js";
import type { Run } from "../../core/run.js";
import { dropNotes, dropRun, dropUnnamedBlobs, runsIn } from "../../store/retention.js";
import type { App } from "../app.js";
import { CACHED_TOPICS, pruneCache } from "./cache.js";

const DAY_MS = 24 * 3600 * 1000;
const TOPIC = "retention";

export interface Retention {
  keep_runs: number;
  keep_days: number;
}

export function retentionOf(env: NodeJS.ProcessEnv): Retention {
  const setting = (name: string, usual: number) => {
    const text = env[name]?.trim() || String(usual);
    if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
    throw new UserError("bad-setting", `${name} is "${text}".`, "It must be a whole number from 1 to 999999.");
  };
  return { keep_runs: setting("REPOPILOT_KEEP_RUNS", 64), keep_days: setting("REPOPILOT_KEEP_DAYS", 7) };
}

/** An agent's proven patch may be the only copy of that work, until a person archives it. */
const isFinished = ({ state, spec, archived_at }: Run) =>
  state !== "READY_FOR_HUMAN_REVIEW" || spec.kind === "verify" || spec.fake || archived_at !== undefined;

/** Does its work at most once a day. */
export async function pruneStore(app: App, at = new Date()): Promise<void> {
  const { store, env } = app;
  const { keep_runs, keep_days } = retentionOf(env);
  const daysAgo = (days: number) => new Date(at.getTime() - days * DAY_MS).toISOString();
  if (((await store.notes.get<string>(TOPIC, "last")) ?? "") > daysAgo(1)) return;
  await store.notes.set(TOPIC, "last", at.toISOString());
  const before = daysAgo(keep_days);
  const ended = await runsIn(store, ["PLANNED", "FAILED", "CANCELLED", "REJECTED", "UNDONE", "READY_FOR_HUMAN_REVIEW"]);
  for (const runs of groupBy(ended.filter(isFinished), ({ spec }) => spec.repository).values()) {
    for (const run of runs.slice(keep_runs).filter(({ updated_at }) => updated_at < before)) await dropRun(store, run);
  }
  await dropNotes(store, CACHED_TOPICS, before);
  await pruneCache(app, at.getTime());
  await dropUnnamedBlobs(store, before);
}
