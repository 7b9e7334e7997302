// The queries that look at everything stored: to drop what is old, and to show what is there.

import { sql } from "kysely";
import type { Run, State } from "../core/run.js";
import { batches } from "./batches.js";
import { POSTGRES_SCHEMA } from "./schema.js";
import type { Store } from "./store.js";

const HASH = /\b[0-9a-f]{64}\b/g;

/** Newest first. */
export async function runsIn({ db }: Store, states: readonly State[]): Promise<Run[]> {
  const query = db.selectFrom("runs").select("record").where("state", "in", states);
  return (await query.orderBy("created_at", "desc").execute()).map(({ record }) => JSON.parse(record));
}

/** With its attempts, events, calls and notes. A run that has moved on from this version stays. */
export async function dropRun({ db }: Store, { id, version }: Run): Promise<void> {
  const dropped = await db.deleteFrom("runs").where("id", "=", id).where("version", "=", version).executeTakeFirst();
  if (dropped.numDeletedRows > 0n) await db.deleteFrom("notes").where("key", "=", id).execute();
}

export async function dropNotes({ db }: Store, topics: readonly string[], before: string): Promise<void> {
  await db.deleteFrom("notes").where("topic", "in", topics).where("stored_at", "<", before).execute();
}

/** Every record that holds text from a user, an agent or a test, and with that every record that names a blob. */
export async function* storedTexts({ db }: Store): AsyncGenerator<{ place: string; text: string }> {
  for (const { id, record } of await db.selectFrom("runs").select(["id", "record"]).execute())
    yield { place: `run ${id}`, text: record };
  for (const table of ["attempts", "calls", "handovers"] as const) {
    for (const { run_id, record } of await db.selectFrom(table).select(["run_id", "record"]).execute())
      yield { place: `${table} of run ${run_id}`, text: record };
  }
  for (const { run_id, data } of await db.selectFrom("events").select(["run_id", "data"]).execute())
    yield { place: `events of run ${run_id}`, text: data };
  for (const { topic, value } of await db.selectFrom("notes").select(["topic", "value"]).execute())
    yield { place: `notes on ${topic}`, text: value };
}

export async function storedBlobs({ db }: Store): Promise<{ sha256: string; stored_at: string }[]> {
  return db.selectFrom("blobs").select(["sha256", "stored_at"]).execute();
}

/**
 * Drops the blobs that were stored before this time and that nothing names, directly or through other blobs. Any hash
 * in any record counts as a name, so a new kind of record cannot lose its blobs.
 */
export async function dropUnnamedBlobs(store: Store, before: string, among?: ReadonlySet<unknown>): Promise<void> {
  const blobs = await storedBlobs(store);
  const old = blobs.filter(({ sha256, stored_at }) => stored_at < before && (among?.has(sha256) ?? true));
  const unnamed = new Set(old.map(({ sha256 }) => sha256));
  if (unnamed.size === 0) return;
  const toRead = blobs.map(({ sha256 }) => sha256).filter((hash) => !unnamed.has(hash));
  const keepNamesIn = (text: string) => {
    for (const [hash] of text.matchAll(HASH)) if (unnamed.delete(hash)) toRead.push(hash);
  };
  for await (const { text } of storedTexts(store)) keepNamesIn(text);
  for (const hash of toRead)
    if (unnamed.size > 0) keepNamesIn((await store.blobs.find(hash))?.toString("latin1") ?? "");
  for (const batch of batches([...unnamed])) {
    // Storing a blob again renews its time, which saves one that came back into use meanwhile.
    await store.db.deleteFrom("blobs").where("sha256", "in", batch).where("stored_at", "<", before).execute();
  }
}

/** Rows by table, for the tables of every kind of record, the search index included. */
export async function rowCounts({ db, engine }: Store): Promise<Record<string, number>> {
  const tables = await db.introspection.getTables();
  const own = tables.filter(({ schema }) => engine === "sqlite" || schema === POSTGRES_SCHEMA);
  const counts: Record<string, number> = {};
  for (const { name } of own) {
    const { rows } = await sql<{ count: number }>`select count(*) as count from ${sql.table(name)}`.execute(db);
    counts[name] = Number(rows[0]?.count);
  }
  return counts;
}
