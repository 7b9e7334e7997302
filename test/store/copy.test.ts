import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyEmbeddedStore } from "../../src/app/storage/copy-store.js";
import { SearchVectors } from "../../src/store/search-vectors.js";
import { freshDatabase } from "../support/databases.js";
import { query } from "../support/postgres-server.js";
import { tempRepo } from "../support/repo.js";
import { attemptOf, change, SPEC } from "./support.js";

async function laptopAndTeam(context) {
  const url = await freshDatabase(context, "postgres");
  const repo = tempRepo({ "a.js": "" });
  const { store: laptop } = await repo.app();
  repo.env.REPOPILOT_DATABASE_URL = url;
  const app = await repo.app();
  context.onTestFinished(async () => {
    for (const resource of [laptop, app, repo]) await resource[Symbol.asyncDispose]();
  });
  return { repo, url, laptop, app, team: app.store };
}

test("copy-store carries runs, calls, blobs, notes and vectors, in more than one batch", async (context) => {
  const { repo, url, laptop, team } = await laptopAndTeam(context);
  const created = await laptop.runs.create({ ...SPEC, task: "NUL \0 and é" });
  const { id } = (await laptop.runs.update(created, change({}, { attempts: [attemptOf(1)] }))).run;
  {
    await using fence = await laptop.leases.acquire("it");
    await laptop.calls.save(id, { key: "ask", started_at: "2030", cost_usd: 0.5 }, fence);
  }
  const bytes = randomBytes(9e6);
  const hash = await laptop.blobs.put(bytes);
  await laptop.notes.set("topic", "key", [1]);
  const angles = Array.from({ length: 1200 }, (_, index) => index / 1000);
  await new SearchVectors(laptop, "m").put(
    new Map(angles.map((at) => [`${at}`, Float32Array.of(Math.cos(at), Math.sin(at))])),
  );

  const result = await repo.cli("copy-store", "--json");

  expect(result.json()).toMatchObject({ rows: { runs: 1, events: 2, search_vectors: 1200 }, skipped_runs: 0 });
  expect(result.stdout).not.toContain(new URL(url).password);
  expect(await team.runs.getChecked(id)).toEqual(await laptop.runs.getChecked(id));
  expect(await team.calls.list(id)).toEqual(await laptop.calls.list(id));
  expect([(await team.blobs.get(hash)).equals(bytes), await team.notes.get("topic", "key")]).toEqual([true, [1]]);
  const nearest = await new SearchVectors(team, "m").nearest(Float32Array.of(0, 1), ["0.1", "1.1"], 1);
  expect(nearest).toEqual([{ key: "1.1", similarity: expect.closeTo(Math.sin(1.1), 5) }]);
  expect(await query(url, "select 1 from pg_indexes where indexdef like '%hnsw%'")).toHaveLength(1);
});

test("a second copy adds new runs, and never mixes two histories of one", async (context) => {
  const { laptop, app, team } = await laptopAndTeam(context);
  const first = await laptop.runs.create(SPEC);
  await copyEmbeddedStore(app);
  await team.runs.update(first, change({ state: "CANCELLED" }));
  await laptop.runs.update(await laptop.runs.update(first, change()), change({}, { attempts: [attemptOf(1)] }));
  await laptop.runs.create(SPEC);

  expect(await copyEmbeddedStore(app)).toMatchObject({ rows: { runs: 1, attempts: 0 }, skipped_runs: 1 });
  expect((await team.runs.getChecked(first.run.id)).run.state).toBe("CANCELLED");
});

test("nothing is copied from a missing or busy store, or when the copy fails half way", async (context) => {
  const { repo, laptop, app, team } = await laptopAndTeam(context);
  await laptop.runs.create(SPEC);
  await new SearchVectors(laptop, "m").put(new Map([["unfit for pgvector", Float32Array.of(Number.NaN)]]));
  const missing = join(repo.scratch, "missing.db");

  await expect(copyEmbeddedStore(app, missing)).rejects.toMatchObject({ code: "bad-store" });
  await expect(copyEmbeddedStore({ ...app, store: laptop })).rejects.toMatchObject({ code: "needs-postgres" });
  await expect(copyEmbeddedStore(app)).rejects.toThrow("NaN");
  await using _working = await laptop.leases.acquire("run 1");
  await expect(copyEmbeddedStore(app)).rejects.toMatchObject({ code: "store-busy" });

  expect([existsSync(missing), await team.runs.list({ limit: 1 })]).toEqual([false, []]);
});
