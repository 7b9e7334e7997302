import type { Kysely } from "kysely";
import { batches } from "./batches.js";
import type { Store } from "./store.js";

type Table = Kysely<{ search_entries: { key: string; content: Buffer } }>;

/** What search worked out from a blob or a commit. A key holds the object's ID, so an entry never goes stale. */
export class SearchEntries {
  private readonly db: Table;

  constructor(store: Store) {
    this.db = store.db as unknown as Table;
  }

  /** Those of the keys that are stored. */
  async find(keys: readonly string[]): Promise<Map<string, Buffer>> {
    const found = new Map<string, Buffer>();
    for (const batch of batches(keys)) {
      const rows = await this.db.selectFrom("search_entries").selectAll().where("key", "in", batch).execute();
      for (const { key, content } of rows) found.set(key, Buffer.from(content));
    }
    return found;
  }

  async put(entries: ReadonlyMap<string, Buffer>): Promise<void> {
    // In one order for every writer, or two could each wait for a row that the other holds.
    const rows = [...entries].map(([key, content]) => ({ key, content })).sort((a, b) => (a.key < b.key ? -1 : 1));
    for (const batch of batches(rows)) {
      await this.db
        .insertInto("search_entries")
        .values(batch)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }
}
