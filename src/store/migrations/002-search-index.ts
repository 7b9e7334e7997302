import { type Kysely, sql } from "kysely";
import type { Engine } from "../schema.js";

export async function createSearchIndex(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const bytes = engine === "postgres" ? "bytea" : "blob";
  await db.schema
    .createTable("search_entries")
    .addColumn("key", "text", (column) => column.primaryKey())
    .addColumn("content", bytes, (column) => column.notNull())
    .execute();

  // In `public`, so that every schema of the database finds the type.
  if (engine === "postgres") await sql`create extension if not exists vector schema public`.execute(db);
  await db.schema
    .createTable("search_vectors")
    .addColumn("model", "text", (column) => column.notNull())
    .addColumn("key", "text", (column) => column.notNull())
    .addColumn("embedding", engine === "postgres" ? sql`vector` : "blob", (column) => column.notNull())
    .addPrimaryKeyConstraint("search_vectors_key", ["model", "key"])
    .execute();
}
