import { sql } from "kysely";
import type { Run, State } from "../core/run.js";
import type { PackedCommit } from "../git/packed-commit.js";
import type { Database } from "./schema.js";

/** A run that was given to the workers. It stays theirs until a person takes it back. */
export interface Handover {
  /** The base, and those of its submodules. The key is part of the stored format. */
  parcels: PackedCommit[];
  /** A worker failed to fetch from the remote, so the next hand-over does without it. */
  remote_failed?: boolean;
}

export class Handovers {
  constructor(private readonly db: Database) {}

  async get(runId: string): Promise<Handover | undefined> {
    const row = await this.db.selectFrom("handovers").select("record").where("run_id", "=", runId).executeTakeFirst();
    return row && JSON.parse(row.record);
  }

  async set(runId: string, handover: Handover): Promise<void> {
    const record = JSON.stringify(handover);
    await this.db
      .insertInto("handovers")
      .values({ run_id: runId, record, version: 0, starts: 0 })
      .onConflict((conflict) => conflict.column("run_id").doUpdateSet({ record }))
      .execute();
  }

  async delete(runId: string): Promise<void> {
    await this.db.deleteFrom("handovers").where("run_id", "=", runId).execute();
  }

  /** Counts a start on this version of the run. A high count tells of a step that brings its workers down. */
  async countStart({ id, version }: Run): Promise<number> {
    const row = await this.db
      .updateTable("handovers")
      .set({ version, starts: sql<number>`case when version = ${version} then starts else 0 end + 1` })
      .where("run_id", "=", id)
      .returning("starts")
      .executeTakeFirst();
    return row?.starts ?? 0;
  }

  /** For a worker that gives a run back of its own accord. */
  async forgetStarts(runId: string): Promise<void> {
    await this.db.updateTable("handovers").set({ starts: 0 }).where("run_id", "=", runId).execute();
  }

  /** The runs in these states. Oldest first. */
  async runsIn(states: readonly State[]): Promise<Run[]> {
    const rows = await this.db
      .selectFrom("runs")
      .innerJoin("handovers", "handovers.run_id", "runs.id")
      .select("runs.record")
      .where("state", "in", states)
      .orderBy("created_at")
      .execute();
    return rows.map(({ record }) => JSON.parse(record));
  }
}
