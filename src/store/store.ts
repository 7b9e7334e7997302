import { messageOf, UserError } from "../core/errors.js";
import { Blobs } from "./blobs.js";
import { Calls } from "./calls.js";
import { Leases } from "./leases.js";
import { migrate } from "./migrate.js";
import { Notes } from "./notes.js";
import { Runs } from "./runs.js";
import type { Database, Engine } from "./schema.js";
import { openSqlite } from "./sqlite.js";

export class Store implements AsyncDisposable {
  readonly runs: Runs;
  readonly calls: Calls;
  readonly leases: Leases;
  readonly blobs: Blobs;
  readonly notes: Notes;

  private constructor(
    readonly db: Database,
    readonly engine: Engine,
  ) {
    this.runs = new Runs(db);
    this.calls = new Calls(db);
    this.leases = new Leases(db);
    this.blobs = new Blobs(db);
    this.notes = new Notes(db);
  }

  static async open(location: string): Promise<Store> {
    let db: Database | undefined;
    try {
      db = await openSqlite(location);
      await migrate(db, "sqlite");
      return new Store(db, "sqlite");
    } catch (error) {
      await db?.destroy();
      if (error instanceof UserError) throw error;
      const hint =
        "Check --db and REPOPILOT_HOME: the store must be a RepoPilot database in a folder that you can write to.";
      throw new UserError("bad-store", `The store ${location} cannot be opened: ${messageOf(error)}`, hint);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.db.destroy();
  }
}
