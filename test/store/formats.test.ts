// Stores as released versions wrote them. scripts/store-fixtures.js makes the files.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { cancelRun } from "../../src/app/runs/decisions.js";
import { getDiff, getEvidence, getRun, listRuns } from "../../src/app/runs/runs.js";
import { explainRun } from "../../src/app/runs/why.js";
import { workOnRun } from "../../src/app/workers/work-on-run.js";
import { renderAttempt } from "../../src/cli/render/attempt.js";
import { NO_GRANTS } from "../../src/core/run.js";
import { AttemptSchema } from "../../src/http/schemas/common.js";
import { markdownReport } from "../../src/reports/markdown.js";
import { sarifReport } from "../../src/reports/sarif.js";
import { SearchVectors } from "../../src/store/search-vectors.js";
import { freshDatabase } from "../support/databases.js";
import { query } from "../support/postgres-server.js";
import { tempRepo } from "../support/repo.js";
import { freshStore } from "./support.js";

const FOLDER = join(import.meta.dirname, "formats");
const FIXTURES = readdirSync(FOLDER);

async function restore(context, name) {
  const bytes = gunzipSync(readFileSync(join(FOLDER, name)));
  const engine = name.includes(".sqlite") ? "sqlite" : "postgres";
  const location = await freshDatabase(context, engine);
  if (engine === "sqlite") writeFileSync(location, bytes);
  else await query(location, bytes.toString());
  return location;
}

test("the present format has a fixture for each database", async (context) => {
  const { store } = await freshStore(context, "sqlite");
  const format = (await store.db.selectFrom("migrations").selectAll().execute()).length;
  expect(FIXTURES).toEqual(expect.arrayContaining([`${format}.sqlite.gz`, `${format}.sql.gz`]));
});

test.for(FIXTURES)("%s opens whole, and its work can go on", async (name, context) => {
  const location = await restore(context, name);
  await using repo = tempRepo({});
  repo.env.REPOPILOT_DATABASE_URL = location;
  await using app = await repo.app();
  const { store } = app;

  const runs = await Promise.all((await listRuns(app, { limit: 100 })).map(({ run_id }) => getRun(app, run_id)));
  expect(runs.map(({ state, attempts }) => [state, ...attempts.map(({ verdict }) => verdict ?? "unjudged")])).toEqual([
    ["APPLIED", "PASS"],
    ["CREATED"],
    ["FAILED", "FAIL"],
    ["AWAITING_APPROVAL", "unjudged"],
    ["REJECTED", "unjudged"],
    ["PLANNED"],
  ]);
  for (const run of runs.filter(({ attempts }) => attempts[0]?.verdict)) {
    const [attempt] = run.attempts;
    expect(AttemptSchema.parse(attempt)).toMatchObject({ not_run: [], edited_tests: [] });
    for (const text of [renderAttempt(attempt), markdownReport(attempt), JSON.stringify(sarifReport(attempt))])
      expect(text).toContain(attempt.verdict);
  }
  const [applied, created, failed, waiting, , planned] = runs.map(({ run_id }) => run_id);
  for (const { sha256 } of await store.db.selectFrom("blobs").select("sha256").execute()) await store.blobs.get(sha256);

  expect(String((await getDiff(app, applied)).diff)).toContain("+export const half = (cents) => Math.round");
  expect((await getEvidence(app, applied)).suites.frozen.tests).toMatchObject([{ outcome: "passed" }]);
  expect(JSON.stringify(await explainRun(app, failed))).toContain("half.test.js");
  const journal = await store.blobs.getJson((await store.runs.get(applied)).run.journal_sha256);
  expect(atob(journal.entries[0].before.bytes)).toContain("Math.floor");
  expect(JSON.stringify((await store.runs.get(planned)).run.plan)).toContain("half.js");
  expect(await store.calls.list(waiting)).toMatchObject([{ cost_usd: 0.25 }]);
  expect(await store.db.selectFrom("search_entries").select("key").execute()).not.toEqual([]);
  expect(await new SearchVectors(store, "made-up").nearest(Float32Array.of(0, 1), ["half"], 1)).toEqual([
    { key: "half", similarity: expect.closeTo(0.8) },
  ]);
  expect((await cancelRun(app, waiting)).state).toBe("CANCELLED");
  await store.runs.getChecked(waiting);

  if (store.engine === "sqlite") return;
  expect(await (await store.queue()).take()).toBe(created);
  const worker = { name: "test", grants: { ...NO_GRANTS, run: true }, log() {} };
  await workOnRun(app, worker, created);
  expect((await getRun(app, created)).attempts).toMatchObject([{ verdict: "PASS" }]);
});
