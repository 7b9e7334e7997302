import { type Kysely, sql } from "kysely";
import { tableNames } from "./migrate.js";
import { POSTGRES_SCHEMA } from "./schema.js";
import { SearchVectors } from "./search-vectors.js";
import type { Store } from "./store.js";

const BATCH_ROWS = 500;
const BATCH_BYTES = 8 * 2 ** 20;
/** These are about the database and its processes, not about the work. */
const NOT_COPIED = ["migrations", "leases"];

type Row = Record<string, unknown>;
type AnyDatabase = Kysely<Record<string, Row>>;

export interface Copied {
  /** The rows that were added, by table. */
  rows: Record<string, number>;
  /** Runs that the target already had, and keeps as it has them. */
  skipped_runs: number;
}

async function vectorColumns(db: AnyDatabase, table: string): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select column_name as name from information_schema.columns
    where table_schema = ${POSTGRES_SCHEMA} and table_name = ${table} and udt_name = 'vector'`.execute(db);
  return rows.map(({ name }) => name);
}

/** SQLite keeps a vector as its floats' bytes, and pgvector takes text. */
function convert(value: unknown, isVector: boolean): unknown {
  if (!(value instanceof ArrayBuffer || value instanceof Uint8Array)) return value;
  const bytes = new Uint8Array(value).buffer;
  return isVector ? `[${new Float32Array(bytes).join()}]` : Buffer.from(bytes);
}

async function copyTable(from: AnyDatabase, to: AnyDatabase, table: string, isWanted: (row: Row) => boolean) {
  const vectors = await vectorColumns(to, table);
  let [batch, bytes, added]: [Row[], number, number] = [[], 0, 0];
  const flush = async () => {
    if (batch.length === 0) return;
    const insert = to
      .insertInto(table)
      .values(batch)
      .onConflict((conflict) => conflict.doNothing());
    added += Number((await insert.executeTakeFirstOrThrow()).numInsertedOrUpdatedRows);
    [batch, bytes] = [[], 0];
  };
  for await (const row of from.selectFrom(table).selectAll().stream()) {
    if (!isWanted(row)) continue;
    const cells = Object.entries(row).map(([name, value]) => [name, convert(value, vectors.includes(name))] as const);
    for (const [, value] of cells) if (typeof value === "string" || Buffer.isBuffer(value)) bytes += value.length;
    if (batch.push(Object.fromEntries(cells)) >= BATCH_ROWS || bytes >= BATCH_BYTES) await flush();
  }
  await flush();
  return added;
}

function copyRows(source: Store, target: Store, signal: AbortSignal): Promise<Copied> {
  return source.db.transaction().execute((from) =>
    target.db.transaction().execute(async (to) => {
      await sql`select pg_advisory_xact_lock(hashtext('repopilot copy'))`.execute(to);
      const there = new Set<unknown>((await to.selectFrom("runs").select("id").execute()).map(({ id }) => id));
      const own = await from.selectFrom("runs").select("id").execute();
      const copied: Copied = { rows: {}, skipped_runs: own.filter(({ id }) => there.has(id)).length };
      const shared = await tableNames(to, "postgres");
      // In the order of their making, so that a row comes after those that it refers to.
      for (const table of await tableNames(from, "sqlite")) {
        if (NOT_COPIED.includes(table) || !shared.includes(table)) continue;
        const isWanted = (row: Row) => {
          signal.throwIfAborted();
          return !there.has(table === "runs" ? row.id : row.run_id);
        };
        copied.rows[table] = await copyTable(
          from as unknown as AnyDatabase,
          to as unknown as AnyDatabase,
          table,
          isWanted,
        );
      }
      return copied;
    }),
  );
}

/**
 * Adds all of an embedded store to a PostgreSQL one, in one transaction on each. It goes by the tables that it finds,
 * so a new migration needs no change here. A run is copied whole or not at all: two histories of it cannot be merged.
 */
export async function copyStore(source: Store, target: Store, signal: AbortSignal): Promise<Copied> {
  const copied = await copyRows(source, target, signal);
  const { rows } = await sql<{ model: string }>`select distinct model from search_vectors`.execute(source.db);
  for (const { model } of rows) await new SearchVectors(target, model).createIndex();
  return copied;
}
