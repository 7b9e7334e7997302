import { setTimeout as sleep } from "node:timers/promises";
import { Kysely, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import { messageOf } from "../core/errors.js";
import { StoreUnavailable } from "./errors.js";
import { type Database, POSTGRES_SCHEMA, withoutNuls } from "./schema.js";

const CONNECT_TIMEOUT_MS = 10_000;
const RECONNECT_PAUSE_MS = 250;

/** SQLSTATEs of a server that is going away, full or read-only, and of a transaction that it ended for idling. */
const OUTAGE = /^(08|53|57P|58|25P03|25006)/;

const SESSION = `select
  set_config('search_path', concat_ws(', ', '${POSTGRES_SCHEMA}', nullif(current_setting('search_path'), '')), false),
  set_config('idle_in_transaction_session_timeout', $1, false)`;

function unavailable(shown: string, error: unknown): StoreUnavailable {
  // A host with several addresses fails with one error for each, and no message of its own.
  const why = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const hint = "Check that PostgreSQL is running, and the address, user and password in REPOPILOT_DATABASE_URL.";
  return new StoreUnavailable(shown, why, hint);
}

function createPool(url: string): pg.Pool {
  const types = new pg.TypeOverrides();
  // Counts and sums are numbers, as they are on SQLite.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    fallback_application_name: "repopilot",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
  });
  // A broken connection fails its next query and is replaced. Unheard, its event would end the process.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

function asKyselyClient(client: pg.PoolClient, shown: string): PostgresPoolClient {
  let isBroken = false;
  const query = (sql: string, parameters: unknown[]) =>
    client.query(sql, withoutNuls(parameters)).catch((error) => {
      if (error instanceof TypeError || (error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? ""))) {
        throw error;
      }
      isBroken = true;
      throw unavailable(shown, error);
    });
  return { query, release: () => client.release(isBroken) } as unknown as PostgresPoolClient;
}

/**
 * A process that freezes in a transaction would keep its locks, so the server ends one that idles for a lease's length.
 * A server that has answered before is waited for just as long, which rides out a restart.
 */
export function openPostgres(url: string, shown: string, leaseMs: number): Database {
  const pool = createPool(url);
  const prepared = new WeakSet<pg.PoolClient>();
  let patienceMs = 0;

  async function connectOnce(): Promise<PostgresPoolClient> {
    const client = await pool.connect();
    const connection = asKyselyClient(client, shown);
    if (prepared.has(client)) return connection;
    await client.query(SESSION, [String(Math.ceil(leaseMs))]).catch((error) => {
      client.release(true);
      throw error;
    });
    prepared.add(client);
    patienceMs = leaseMs;
    return connection;
  }

  async function connect(): Promise<PostgresPoolClient> {
    for (const deadline = Date.now() + patienceMs; ; await sleep(RECONNECT_PAUSE_MS)) {
      try {
        return await connectOnce();
      } catch (error) {
        if (Date.now() >= deadline || pool.ending) throw unavailable(shown, error);
      }
    }
  }

  return new Kysely({ dialect: new PostgresDialect({ pool: { connect, end: () => pool.end() } }) });
}
