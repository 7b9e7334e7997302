import { type Kysely, sql } from "kysely";
import type { Engine } from "../schema.js";

export async function createHandovers(db: Kysely<unknown>, engine: Engine): Promise<void> {
  await db.schema
    .createTable("handovers")
    .addColumn("run_id", engine === "postgres" ? sql`text collate "C"` : "text", (column) =>
      column.primaryKey().references("runs.id").onDelete("cascade"),
    )
    .addColumn("record", "text", (column) => column.notNull())
    .addColumn("version", "integer", (column) => column.notNull())
    .addColumn("starts", "integer", (column) => column.notNull())
    .execute();
}
