import { messageOf, UserError } from "../core/errors.js";
import { Blobs } from "./blobs.js";
import { Calls } from "./calls.js";
import { Handovers } from "./handovers.js";
import { Leases } from "./leases.js";
import { type Location, parseLocation } from "./location.js";
import { migrate, pendingMigrations } from "./migrate.js";
import { Notes } from "./notes.js";
import type { Queue } from "./queue.js";
import { Runs } from "./runs.js";
import type { Database, Engine } from "./schema.js";

const LEASE_MS = 30_000;

const HINTS: Record<Engine, string> = {
  sqlite: "Check --db and REPOPILOT_HOME: the store must be a RepoPilot database in a folder that you can write to.",
  postgres: "Check REPOPILOT_DATABASE_URL: its user must own the database, or a schema named repopilot in it.",
};

export interface StoreOptions {
  /** How long this process may be silent before another takes over its work. */
  leaseMs?: number;
}

export class Store implements AsyncDisposable {
  readonly engine: Engine;
  /** The file, or the server's address without its password. */
  readonly location: string;
  readonly runs: Runs;
  readonly calls: Calls;
  readonly leases: Leases;
  readonly blobs: Blobs;
  readonly notes: Notes;
  readonly handovers: Handovers;
  private openedQueue?: Promise<Queue>;

  private constructor(
    readonly db: Database,
    { engine, shown }: Location,
    leaseMs: number,
  ) {
    this.engine = engine;
    this.location = shown;
    this.leases = new Leases(db, engine, leaseMs);
    this.runs = new Runs(db, this.leases);
    this.calls = new Calls(db, this.leases);
    this.blobs = new Blobs(db);
    this.notes = new Notes(db);
    this.handovers = new Handovers(db);
  }

  /** Opens a file or a PostgreSQL URL, and brings it to the present format. */
  static async open(fileOrUrl: string, { leaseMs = LEASE_MS }: StoreOptions = {}): Promise<Store> {
    const location = parseLocation(fileOrUrl);
    const { engine, shown } = location;
    let db: Database | undefined;
    try {
      db =
        location.engine === "sqlite"
          ? await (await import("./sqlite.js")).openSqlite(location.file, (reader) => pendingMigrations(reader, engine))
          : (await import("./postgres.js")).openPostgres(location.url, shown, leaseMs);
      const pending = await pendingMigrations(db, engine);
      if (engine === "sqlite") await (await import("./sqlite.js")).enableWriteAheadLog(db);
      if (pending > 0) await migrate(db, engine);
      return new Store(db, location, leaseMs);
    } catch (error) {
      await db?.destroy();
      if (error instanceof UserError) throw error;
      throw new UserError("bad-store", `The store ${shown} cannot be opened: ${messageOf(error)}.`, HINTS[engine]);
    }
  }

  /** For a large value that can be made again. */
  async keep(topic: string, key: string, value: unknown): Promise<void> {
    await this.notes.set(topic, key, await this.blobs.putJson(value));
  }

  async kept<T>(topic: string, key: string): Promise<T | undefined> {
    const hash = await this.notes.get<string>(topic, key);
    const content = hash && (await this.blobs.find(hash));
    return content ? JSON.parse(content.toString()) : undefined;
  }

  /** On PostgreSQL only. */
  queue(): Promise<Queue> {
    this.openedQueue ??= import("./queue.js")
      .then(({ Queue }) => Queue.open(this.db))
      .catch((error) => {
        this.openedQueue = undefined;
        throw error;
      });
    return this.openedQueue;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.db.destroy();
  }
}
