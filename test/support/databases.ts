import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { needs } from "./needs.js";
import { startPostgres } from "./postgres-server.js";

export const ENGINES = ["sqlite", "postgres"];

let started: ReturnType<typeof startPostgres> | undefined;

export async function removePostgres() {
  const server = started;
  started = undefined;
  await (await server)?.remove();
}

/** The test file's own server, started at its first use. */
export function postgresServer(context) {
  needs(context, process.env.TEST_POSTGRES_BIN, "PostgreSQL with pgvector (TEST_POSTGRES_BIN)");
  started ??= startPostgres();
  return started;
}

/** Where a new store can go, for `Store.open`, `--db` or REPOPILOT_DATABASE_URL. `context` is the test's. */
export async function freshDatabase(context, engine) {
  if (engine === "postgres") return (await postgresServer(context)).createDatabase();
  const folder = mkdtempSync(join(tmpdir(), "repopilot-store-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "repopilot.db");
}
