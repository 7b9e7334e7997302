import { type Kysely, sql } from "kysely";
import { messageOf, UserError } from "../core/errors.js";
import { createRuns } from "./migrations/001-runs.js";
import { createSearchIndex } from "./migrations/002-search-index.js";
import { createHandovers } from "./migrations/003-handovers.js";
import { type Database, type Engine, POSTGRES_SCHEMA } from "./schema.js";

/** Append only: a released migration never changes. A store's format is the number that it has had. */
const migrations: ReadonlyArray<(db: Kysely<unknown>, engine: Engine) => Promise<void>> = [
  createRuns,
  createSearchIndex,
  createHandovers,
];

/** Every format has these, which tells a store from another program's database. */
const HALLMARKS = ["migrations", "runs", "leases"];

export async function tableNames(db: Database, engine: Engine): Promise<string[]> {
  const query =
    engine === "sqlite"
      ? sql<{ name: string }>`select name from sqlite_master where type = 'table' order by rowid`
      : sql<{ name: string }>`select tablename as name from pg_tables where schemaname = ${POSTGRES_SCHEMA}`;
  return (await query.execute(db)).rows.map(({ name }) => name);
}

/** Only reads. Refuses a newer store, and a database that is not a store. */
export async function pendingMigrations(db: Database, engine: Engine): Promise<number> {
  const tables = await tableNames(db, engine);
  if (tables.length === 0) return migrations.length;
  if (!HALLMARKS.every((name) => tables.includes(name))) {
    const place = engine === "sqlite" ? "it" : `its schema "${POSTGRES_SCHEMA}"`;
    throw new Error(`${place} holds another program's tables, and was left untouched`);
  }
  const format = (await db.selectFrom("migrations").select("number").execute()).length;
  if (format <= migrations.length) return migrations.length - format;
  throw new UserError(
    "newer-store",
    `The store has format ${format}, and this RepoPilot knows formats up to ${migrations.length}. It was left untouched.`,
    "Upgrade RepoPilot, or pick another store with --db FILE.",
  );
}

async function preparePostgres(db: Database): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext('repopilot migrations'))`.execute(db);
  const { rows } = await sql<{ encoding: string; has_schema: boolean }>`select
    current_setting('server_encoding') as encoding,
    exists (select from pg_namespace where nspname = ${POSTGRES_SCHEMA}) as has_schema`.execute(db);
  if (rows[0]?.encoding !== "UTF8") {
    const message = `The database's encoding is ${rows[0]?.encoding}, which cannot hold every file's name.`;
    throw new UserError("bad-store", message, "Make one with `createdb --encoding UTF8 --template template0`.");
  }
  // `if not exists` would ask for the right to create a schema even where an administrator has made it.
  if (!rows[0].has_schema) await db.schema.createSchema(POSTGRES_SCHEMA).execute();
  await sql`create extension if not exists vector`.execute(db).catch((error) => {
    const hint = "Install pgvector on the server, and run `create extension vector` in this database as a superuser.";
    throw error instanceof UserError ? error : new UserError("no-pgvector", `PostgreSQL: ${messageOf(error)}.`, hint);
  });
}

/** All or nothing, and one process at a time: on SQLite the transaction itself is the lock. */
export async function migrate(database: Database, engine: Engine): Promise<void> {
  await database.transaction().execute(async (db) => {
    if (engine === "postgres") await preparePostgres(db);
    // Another process may have migrated while we waited.
    const format = migrations.length - (await pendingMigrations(db, engine));
    if (format === 0) {
      await db.schema
        .createTable("migrations")
        .addColumn("number", "integer", (column) => column.primaryKey())
        .execute();
    }
    for (const [index, migration] of migrations.slice(format).entries()) {
      await migration(db as unknown as Kysely<unknown>, engine);
      await db
        .insertInto("migrations")
        .values({ number: format + index + 1 })
        .execute();
    }
  });
}
