// Saves a small store of the present format, for each database, in test/store/formats. Run it after adding a migration:
//   npm run build && TEST_POSTGRES_BIN=… node scripts/store-fixtures.js
// The files of a released format are never made again: they stand for the stores that users have.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sql } from "kysely";
import { openApp } from "../dist/app/app.js";
import { createVerification, verify } from "../dist/app/proofs/verify.js";
import { rejectRun } from "../dist/app/runs/decisions.js";
import { applyRun, driveRun } from "../dist/app/runs/drive.js";
import { indexRepository } from "../dist/app/search/search.js";
import { createTask } from "../dist/app/tasks/task.js";
import { handOver } from "../dist/app/workers/hand-over.js";
import { removeFolder } from "../dist/git/temporary.js";
import { SearchVectors } from "../dist/store/search-vectors.js";
import { postgresProgram, startPostgres } from "../test/support/postgres-server.js";
import { HALF, writeHalfRepository } from "../test/workers/half.js";

const OUT = join(import.meta.dirname, "../test/store/formats");
/** Runs name their checkout and their machine, so both are the same wherever this is run. */
const SCRATCH = "/tmp/repopilot-fixture";
os.hostname = () => "fixture";
syncBuiltinESMExports();

const patchTo = (rounding) =>
  Buffer.from(`--- a/half.js\n+++ b/half.js\n@@ -1 +1 @@\n-${HALF}+${HALF.replace("floor", rounding)}`);

async function fill(app) {
  const { store } = app;
  const drive = async (request) => (await driveRun(app, (await createTask(app, request)).run_id)).run_id;
  const replayed = (task) => drive({ task, agent: "replay", replay: { name: "fix.patch", bytes: patchTo("round") } });
  await indexRepository(app, { embeddings: false });
  await new SearchVectors(store, "made-up").put(new Map([["half", Float32Array.of(0.6, 0.8)]]));
  await drive({ task: "Plan how to round half" });
  await rejectRun(app, await replayed("To be rejected"), { note: "Not now." });
  const waiting = await replayed("To wait for approval");
  const fence = await store.leases.acquire("fixture");
  await store.calls.save(waiting, { key: "made-up#1", started_at: new Date().toISOString(), cost_usd: 0.25 }, fence);
  await fence[Symbol.asyncDispose]();
  await verify(app, { patch: patchTo("trunc"), proof: { require_fix: true } });
  const queued = await createVerification(app, { patch: patchTo("ceil") });
  if (store.engine === "postgres") await handOver(app, queued.run_id);
  await applyRun(app, (await verify(app, { patch: patchTo("round") })).run.run_id);
}

async function refuseLocalPaths(store, dump) {
  const hashes = await store.db.selectFrom("blobs").select("sha256").execute();
  const all = Buffer.concat([dump, ...(await Promise.all(hashes.map(({ sha256 }) => store.blobs.get(sha256))))]);
  const local = [`${os.homedir()}/`, join(import.meta.dirname, ".."), process.env.TEST_POSTGRES_BIN];
  const found = local.find((path) => all.includes(path));
  if (found) throw new Error(`The fixture would hold ${found}.`);
}

async function save(db, extension, dump) {
  const folder = join(SCRATCH, "half");
  await removeFolder(SCRATCH);
  mkdirSync(SCRATCH);
  writeHalfRepository(folder);
  const app = await openApp({ folder, db, env: { PATH: process.env.PATH, REPOPILOT_HOME: join(SCRATCH, "home") } });
  try {
    await fill(app);
    const bytes = await dump(app.store);
    await refuseLocalPaths(app.store, bytes);
    const format = (await app.store.db.selectFrom("migrations").selectAll().execute()).length;
    writeFileSync(join(OUT, `${format}.${extension}.gz`), gzipSync(bytes, { level: 9 }));
  } finally {
    await app[Symbol.asyncDispose]();
    await removeFolder(SCRATCH);
  }
}

await save(undefined, "sqlite", async ({ db }) => {
  await sql`vacuum into ${join(SCRATCH, "whole.db")}`.execute(db);
  return readFileSync(join(SCRATCH, "whole.db"));
});
const server = await startPostgres();
try {
  const url = await server.createDatabase();
  await save(url, "sql", () => {
    const dump = execFileSync(postgresProgram("pg_dump"), ["--inserts", "--no-owner", url], { encoding: "utf8" });
    // Only psql knows these commands.
    return Buffer.from(dump.replace(/^\\(un)?restrict .*$/gm, ""));
  });
} finally {
  await server.remove();
}
