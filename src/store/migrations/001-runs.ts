import { type Kysely, sql } from "kysely";
import type { Engine } from "../schema.js";

export async function createRuns(db: Kysely<unknown>, engine: Engine): Promise<void> {
  // Text sorts by its bytes on both engines, whatever the server's locale.
  const text = engine === "postgres" ? sql`text collate "C"` : "text";
  await db.schema
    .createTable("runs")
    .addColumn("id", text, (column) => column.primaryKey())
    .addColumn("version", "integer", (column) => column.notNull())
    .addColumn("state", text, (column) => column.notNull())
    .addColumn("repository", text, (column) => column.notNull())
    .addColumn("created_at", text, (column) => column.notNull())
    .addColumn("updated_at", text, (column) => column.notNull())
    .addColumn("wake_at", text)
    .addColumn("archived_at", text)
    .addColumn("record", text, (column) => column.notNull())
    .execute();
  await db.schema.createIndex("runs_by_time").on("runs").columns(["created_at", "id"]).execute();
  await db.schema.createIndex("runs_by_state").on("runs").columns(["state", "created_at"]).execute();
  await db.schema.createIndex("runs_by_repository").on("runs").columns(["repository", "created_at"]).execute();

  const ofRun = (name: string) =>
    db.schema
      .createTable(name)
      .addColumn("run_id", text, (column) => column.notNull().references("runs.id").onDelete("cascade"));
  await ofRun("attempts")
    .addColumn("number", "integer", (column) => column.notNull())
    .addColumn("record", text, (column) => column.notNull())
    .addPrimaryKeyConstraint("attempts_key", ["run_id", "number"])
    .execute();
  await ofRun("events")
    .addColumn("seq", "integer", (column) => column.notNull())
    .addColumn("at", text, (column) => column.notNull())
    .addColumn("type", text, (column) => column.notNull())
    .addColumn("data", text, (column) => column.notNull())
    .addColumn("previous_hash", text, (column) => column.notNull())
    .addColumn("hash", text, (column) => column.notNull())
    .addPrimaryKeyConstraint("events_key", ["run_id", "seq"])
    .execute();
  await ofRun("calls")
    .addColumn("key", text, (column) => column.notNull())
    .addColumn("started_at", text, (column) => column.notNull())
    .addColumn("record", text, (column) => column.notNull())
    .addPrimaryKeyConstraint("calls_key", ["run_id", "key"])
    .execute();

  await db.schema
    .createTable("leases")
    .addColumn("name", text, (column) => column.primaryKey())
    .addColumn("token", text, (column) => column.notNull())
    .addColumn("host", text, (column) => column.notNull())
    .addColumn("pid", "integer", (column) => column.notNull())
    .addColumn("expires_at", text, (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("blobs")
    .addColumn("sha256", text, (column) => column.primaryKey())
    .addColumn("content", engine === "postgres" ? "bytea" : "blob", (column) => column.notNull())
    .addColumn("stored_at", text, (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("notes")
    .addColumn("topic", text, (column) => column.notNull())
    .addColumn("key", text, (column) => column.notNull())
    .addColumn("value", text, (column) => column.notNull())
    .addColumn("stored_at", text, (column) => column.notNull())
    .addPrimaryKeyConstraint("notes_key", ["topic", "key"])
    .execute();
}
