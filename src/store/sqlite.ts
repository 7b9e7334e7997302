import { closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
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
import { hasCode, messageOf } from "../core/errors.js";
import { StoreUnavailable } from "./errors.js";
import { type Database, withoutNuls } from "./schema.js";

const MAX_CACHED_STATEMENTS = 200;

/** By SQLite's result code. */
const OUTAGES: Record<string, string> = {
  BUSY: "Another process holds its lock. End that process, or let it go on if it is stopped.",
  FULL: "Free some disk space, then run the command again.",
  IOERR: "Check the disk and its free space.",
  READONLY: "Check that you can write to the file and its folder.",
  CORRUPT: "Restore it from a backup, or move it away to start a new one.",
};

/** A deferred transaction that reads and then writes fails at once if another process wrote in between. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }

  /** After a full disk SQLite has rolled back by itself, and the complaint about that would hide the cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    await super.rollbackTransaction(connection).catch(() => {});
  }
}

function guarded<T>(file: string, query: () => T): T {
  try {
    return query();
  } catch (error) {
    const code = error instanceof Error && "code" in error ? String(error.code) : "";
    const hint = OUTAGES[code.split("_")[1] ?? ""];
    throw hint ? Object.assign(new StoreUnavailable(file, messageOf(error), hint), { cause: error }) : error;
  }
}

function asKyselyDatabase(db: Libsql.Database, file: string): SqliteDatabase {
  const cache = new Map<string, SqliteStatement>();
  const compile = (text: string): SqliteStatement => {
    const statement = db.prepare(text);
    return {
      reader: statement.columns().length > 0,
      all: (parameters) => guarded(file, () => statement.all(withoutNuls(parameters))),
      run: (parameters) => guarded(file, () => statement.run(withoutNuls(parameters))),
      iterate: (parameters) => statement.iterate(withoutNuls(parameters)),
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
      if (!(error instanceof StoreUnavailable && hasCode(error.cause, "SQLITE_BUSY")) || tries === 200) throw error;
      await sleep(25);
    }
  }
}

function connect(file: string, mode: "ro" | "rw"): Database {
  const db = new Libsql(`${pathToFileURL(file)}?mode=${mode}`);
  db.exec("pragma busy_timeout = 60000; pragma foreign_keys = on; pragma synchronous = full");
  const config = { database: asKyselyDatabase(db, file) };
  const dialect = Object.assign(new SqliteDialect(config), { createDriver: () => new ImmediateDriver(config) });
  return new Kysely({ dialect });
}

function createIfMissing(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Patches and logs are private to their owner. Closing any handle of an open database would drop its locks.
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error("it is not a file");
  // SQLite would take this for an empty database, and write over it.
  if (stats.size === 1) throw new Error("file is not a database");
}

/** Writes nothing to a file that is already there, and lets `check` refuse one that even closing would change. */
export async function openSqlite(file: string, check: (db: Database) => Promise<unknown>): Promise<Database> {
  createIfMissing(file);
  // A handle that may write merges a leftover log into the file when it closes.
  if (existsSync(`${file}-wal`)) {
    const reader = connect(file, "ro");
    await check(reader).finally(() => reader.destroy());
  }
  return connect(file, "rw");
}
