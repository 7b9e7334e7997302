import { hashJson } from "../core/hash.js";
import type { Attempt, Run, RunEvent } from "../core/run.js";
import { parseRecord } from "./errors.js";
import type { Database } from "./schema.js";

const MAX_INTEGER = 2 ** 31 - 1;

export type NewEvent = Pick<RunEvent, "type" | "data">;

function hashOf(runId: string, { seq, at, type, data, previous_hash }: Omit<RunEvent, "hash">): string {
  return hashJson([runId, seq, at, type, data, previous_hash]);
}

/** The event holds the hashes of the records written with it, so the chain vouches for those too. */
export async function appendEvent(
  db: Database,
  run: Run,
  event: NewEvent,
  attempts: readonly Attempt[],
): Promise<void> {
  const previous = await db
    .selectFrom("events")
    .select("hash")
    .where("run_id", "=", run.id)
    .where("seq", "=", run.version - 1)
    .executeTakeFirst();
  const hashes = Object.fromEntries(attempts.map((attempt) => [attempt.number, hashJson(attempt)]));
  const data = { ...event.data, run_sha256: hashJson(run), ...(attempts.length > 0 && { attempt_sha256: hashes }) };
  const row = { seq: run.version, at: run.updated_at, type: event.type, data, previous_hash: previous?.hash ?? "" };
  await db
    .insertInto("events")
    .values({ ...row, run_id: run.id, data: JSON.stringify(data), hash: hashOf(run.id, row) })
    .execute();
}

export async function readEvents(db: Database, runId: string, after: number): Promise<RunEvent[]> {
  const rows = await db
    .selectFrom("events")
    .select(["seq", "at", "type", "data", "previous_hash", "hash"])
    .where("run_id", "=", runId)
    .where("seq", ">", Math.min(after, MAX_INTEGER))
    .orderBy("seq")
    .execute();
  return rows.map((row) => ({ ...row, data: parseRecord(row.data, `Event ${row.seq} of run ${runId}`) }));
}

/** Names the first record that is not as the chain says, if any. */
export function findChangedRecord(
  run: Run,
  attempts: readonly Attempt[],
  events: readonly RunEvent[],
): string | undefined {
  const vouched: Record<string, string> = {};
  for (let seq = 1; seq <= run.version; seq++) {
    const event = events[seq - 1];
    const isLinked = event?.seq === seq && event.previous_hash === (events[seq - 2]?.hash ?? "");
    if (!isLinked || event.hash !== hashOf(run.id, event)) return `Event ${seq}`;
    Object.assign(vouched, event.data.attempt_sha256);
  }
  if (events.at(-1)?.data.run_sha256 !== hashJson(run)) return "The run's record";
  const stored = Object.fromEntries(attempts.map((attempt) => [attempt.number, hashJson(attempt)]));
  const changed = Object.keys({ ...vouched, ...stored }).find((number) => vouched[number] !== stored[number]);
  return changed && `Attempt ${changed}`;
}
