// Time and money, counted so that neither a crash nor a resume gives any back.
import { NOTHING_SPENT, type Run, type Spent } from "../core/run.js";
import type { Store } from "../store/store.js";

/** The working time of runs that are in the middle of a step, which their records do not have yet. */
export const CLOCK_TOPIC = "clock";

const rounded = (value: number, digits: number) => Number(value.toFixed(digits));

export function addSpent(a: Spent, b: Partial<Spent>, sign = 1): Spent {
  const sum = (key: keyof Spent) => a[key] + sign * (b[key] ?? 0);
  return {
    seconds: rounded(sum("seconds"), 3),
    cost_usd: rounded(sum("cost_usd"), 9),
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
  };
}

/** As of the run's last event. */
export function recordedSpent({ spent, spec }: Run): Spent {
  return spent ?? spec.inherited?.spent ?? NOTHING_SPENT;
}

/** With the step that is under way or was cut off. A call that never ended counts at its reserve. */
export async function spentSoFar(store: Store, run: Run): Promise<Spent> {
  const calls = await store.calls.list(run.id);
  const charged = calls.reduce<Spent>((sum, call) => addSpent(sum, call), run.spec.inherited?.spent ?? NOTHING_SPENT);
  const clock = (await store.notes.get<number>(CLOCK_TOPIC, run.id)) ?? 0;
  return { ...charged, seconds: Math.max(clock, recordedSpent(run).seconds) };
}

/** The run's new total, and the part of it that is new since the last event. */
export async function tallySpending(store: Store, run: Run, seconds = 0): Promise<{ total: Spent; step: Spent }> {
  const soFar = await spentSoFar(store, run);
  const total = { ...soFar, seconds: rounded(Math.max(seconds, soFar.seconds), 3) };
  return { total, step: addSpent(total, recordedSpent(run), -1) };
}
