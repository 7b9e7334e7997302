import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  sql,
} from "kysely";
import Libsql from "libsql";
import { hasCode } from "../core/errors.js";
import type { Database } from "./schema.js";

const MAX_CACHED_STATEMENTS = 200;

/** A deferred transaction that reads and then writes fails at once if another process wrote in between. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }
}

function asKyselyDatabase(db: Libsql.Database): SqliteDatabase {
  const cache = new Map<string, SqliteStatement>();
  const compile = (text: string): SqliteStatement => {
    const statement = db.prepare(text);
    return {
      reader: statement.columns().length > 0,
      all: (parameters) => statement.all([...parameters]),
      run: (parameters) => statement.run([...parameters]),
      iterate: (parameters) => statement.iterate([...parameters]),
    };
  };
  return {
    close: () => db.close(),
    prepare(text) {
      if (cache.size >= MAX_CACHED_STATEMENTS) cache.clear();
      const statement = cache.get(text) ?? compile(text);
      cache.set(text, statement);
      return statement;
    },
  };
}

/** Changing the journal mode does not wait for locks as other statements do, so a first start by many retries. */
export async function enableWriteAheadLog(db: Database): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await sql`pragma journal_mode = wal`.execute(db);
      return;
    } catch (error) {
      if (!hasCode(error, "SQLITE_BUSY") || tries === 200) throw error;
      await sleep(25);
    }
  }
}

/** Writes nothing to a file that is already there. */
export function openSqlite(file: string): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Patches and logs are private to their owner. Closing any handle of an open database would drop its locks.
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
  const db = new Libsql(file);
  db.exec("pragma busy_timeout = 60000; pragma foreign_keys = on; pragma synchronous = full");
  const config = { database: asKyselyDatabase(db) };
  const dialect = Object.assign(new SqliteDialect(config), { createDriver: () => new ImmediateDriver(config) });
  return new Kysely({ dialect });
}
