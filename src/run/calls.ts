import type { Charged, Desk } from "../agents/agent.js";
import { StepFailure } from "../core/run.js";
import { redact } from "../core/secrets.js";
import { now } from "../store/schema.js";
import type { StepContext } from "./step.js";

const dollars = (amount: number) => `$${amount.toFixed(4)}`;

/** `scope` names the work that the calls belong to, and is the same when a step is run again. */
export function recordedCalls({ run, workspace: { store }, fence }: StepContext, scope: string): Desk["call"] {
  return async <T>(name: string, reserveUsd: number, perform: () => Promise<Charged<T>>): Promise<T> => {
    const calls = await store.calls.list(run.id);
    const tries = calls.filter(({ key }) => key.startsWith(`${scope}/${name}#`));
    const recorded = tries.find(({ reply_sha256 }) => reply_sha256)?.reply_sha256;
    if (recorded) return store.blobs.getJson<T>(recorded);

    const left = run.spec.grants.max_cost_usd - calls.reduce((sum, { cost_usd }) => sum + cost_usd, 0);
    if (reserveUsd > 0 && reserveUsd > left && !run.spec.grants.unmetered) {
      const message = `The next call may cost ${dollars(reserveUsd)}, and ${dollars(Math.max(0, left))} is left.`;
      throw new StepFailure("JOB_CONFIGURATION_ERROR", message, "Raise --max-cost-usd.");
    }
    const call = { key: `${scope}/${name}#${tries.length + 1}`, started_at: now(), cost_usd: reserveUsd };
    await store.calls.save(run.id, call, fence);
    const { reply, ...charge } = await perform();
    const reply_sha256 = await store.blobs.put(
      Buffer.from(JSON.stringify(reply, (_, value) => (typeof value === "string" ? redact(value) : value))),
    );
    await store.calls.save(run.id, { ...call, ...charge, ended_at: now(), reply_sha256 }, fence);
    return reply;
  };
}
