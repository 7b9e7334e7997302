import type { RunEvent, Spent } from "../../core/run.js";
import { spentSoFar } from "../../run/spending.js";
import type { App } from "../app.js";
import { findRun } from "./runs.js";

export type Trace = Awaited<ReturnType<typeof traceRun>>;

function stepOf({ at, data }: RunEvent) {
  const { from, to, attempt = null, spent } = data as { from: string; to: string; attempt?: number; spent?: Spent };
  return spent ? [{ state: from, next_state: to, attempt, ended_at: at, ...spent }] : [];
}

/** Time, tokens and cost by step and by call, from stored records alone. */
export async function traceRun(app: App, name: string) {
  const { run, events } = await findRun(app, name);
  const calls = await app.store.calls.list(run.id);
  return {
    run_id: run.id,
    state: run.state,
    steps: events.flatMap(stepOf),
    calls: calls.map(({ key, started_at, ended_at = null, reply_sha256, ...charge }) => ({
      key,
      started_at,
      ended_at,
      answered: reply_sha256 !== undefined,
      cost_usd: charge.cost_usd,
      input_tokens: charge.input_tokens ?? 0,
      output_tokens: charge.output_tokens ?? 0,
    })),
    inherited: run.spec.inherited?.spent ?? null,
    total: await spentSoFar(app.store, run),
    max_seconds: run.spec.grants.max_seconds ?? null,
    max_cost_usd: run.spec.grants.unmetered ? null : run.spec.grants.max_cost_usd,
  };
}
