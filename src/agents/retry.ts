// A provider's passing fault is waited out within the step. A longer one is left to the run, which pauses.
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../core/errors.js";
import type { AgentContext } from "./agent.js";
import { ProviderFailure } from "./failures.js";

const DEFAULT_RETRIES = 4;
const LONGEST_WAIT_MS = 60_000;

export function retriesOf({ REPOPILOT_AGENT_RETRIES: given = "" }: NodeJS.ProcessEnv): number {
  if (given.trim() === "") return DEFAULT_RETRIES;
  if (/^\d{1,2}$/.test(given.trim())) return Number(given);
  const hint = "It is how often a call is made again before the run pauses, such as 4.";
  throw new UserError("bad-setting", "REPOPILOT_AGENT_RETRIES is not a whole number below 100.", hint);
}

/** What the provider asks for, or else 1 s, 2 s, 4 s and so on. Undefined if that is too long to wait. */
export function waitMs(failures: number, retryAt: Date | undefined, now: number, jitter: number): number | undefined {
  if (!retryAt) return Math.min(LONGEST_WAIT_MS, 1000 * 2 ** (failures - 1) * (1 + jitter / 4));
  const asked = Math.max(0, retryAt.getTime() - now);
  return asked <= LONGEST_WAIT_MS ? asked : undefined;
}

/** `call` is a recorded call, so each try is reserved and charged by itself. */
export async function withRetries<T>(
  { progress, signal }: AgentContext,
  retries: number,
  call: () => Promise<T>,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ProviderFailure && error.isTransient) || failures > retries) throw error;
      const wait = waitMs(failures, error.retryAt, Date.now(), Math.random());
      if (wait === undefined) throw error;
      progress(`${error.message} Trying again in ${Math.ceil(wait / 1000)} s`);
      await sleep(wait, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
