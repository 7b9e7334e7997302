// The rows that can be made again: how much room they take, and dropping them.
import { sql } from "kysely";
import type { Store } from "./store.js";

const INDEX_COLUMNS = { search_entries: "content", search_vectors: "embedding" };

/** For SQLite. */
export async function indexBytes({ db }: Store): Promise<number> {
  let total = 0;
  for (const [table, column] of Object.entries(INDEX_COLUMNS)) {
    const query = sql<{
      bytes: number;
    }>`select total(length(key) + length(${sql.ref(column)})) as bytes from ${sql.table(table)}`;
    total += (await query.execute(db)).rows[0]?.bytes ?? 0;
  }
  return total;
}

export async function dropIndex({ db }: Store): Promise<void> {
  for (const table of Object.keys(INDEX_COLUMNS)) await sql`delete from ${sql.table(table)}`.execute(db);
}

/** For SQLite: the notes of these topics, each with the size of the blob that it names, if it names one. */
export function sizedNotes({ db }: Store, topics: readonly string[]) {
  return db
    .selectFrom("notes")
    .leftJoin("blobs", (join) => join.on("blobs.sha256", "=", sql<string>`trim(notes.value, '"')`))
    .select([
      "topic",
      "key",
      "sha256",
      "notes.stored_at",
      sql<number>`length(value) + coalesce(length(content), 0)`.as("bytes"),
    ])
    .where("topic", "in", topics)
    .execute();
}

/** SQLite keeps the room of dropped rows until it is asked to give it back. */
export async function shrinkFile({ db }: Store): Promise<void> {
  await sql`vacuum`.execute(db);
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
}
