import type { Kysely } from "kysely";
import { UserError } from "../core/errors.js";
import { createRuns } from "./migrations/001-runs.js";
import { createSearchIndex } from "./migrations/002-search-index.js";
import type { Database, Engine } from "./schema.js";

/** Append only: a released migration never changes. A store's format is the number that it has had. */
const migrations: ReadonlyArray<(db: Kysely<unknown>, engine: Engine) => Promise<void>> = [
  createRuns,
  createSearchIndex,
];

type Versioned = Kysely<{ migrations: { number: number } }>;

async function formatOf(db: Versioned): Promise<number> {
  const tables = await db.introspection.getTables();
  if (!tables.some(({ name }) => name === "migrations")) return 0;
  const format = (await db.selectFrom("migrations").select("number").execute()).length;
  if (format <= migrations.length) return format;
  throw new UserError(
    "newer-store",
    `The store has format ${format}, and this RepoPilot knows formats up to ${migrations.length}. It was left untouched.`,
    "Upgrade RepoPilot, or pick another store with --db FILE.",
  );
}

export async function migrate(database: Database, engine: Engine): Promise<void> {
  const db = database as unknown as Versioned;
  if ((await formatOf(db)) === migrations.length) return;
  await db.transaction().execute(async (transaction) => {
    // Another process may have migrated while we waited for the write lock.
    const format = await formatOf(transaction);
    await transaction.schema
      .createTable("migrations")
      .ifNotExists()
      .addColumn("number", "integer", (column) => column.primaryKey())
      .execute();
    for (const [index, migration] of migrations.slice(format).entries()) {
      await migration(transaction as unknown as Kysely<unknown>, engine);
      await transaction
        .insertInto("migrations")
        .values({ number: format + index + 1 })
        .execute();
    }
  });
}
