import { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { searchCode } from "../../src/app/search/search.js";
import { freeCache, showCache } from "../../src/app/storage/cache.js";
import { pruneStore } from "../../src/app/storage/retention.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const MB = 2 ** 20;
const DAY_MS = 24 * 3600 * 1000;

/** Its environments are its own, since they will be removed. */
function lonelyRepo() {
  const repo = tempRepo(CART);
  rmSync(join(repo.home, "environments"));
  return repo;
}

/** A folder of 1 MB. */
function cached({ home }, path, daysAgo) {
  const [folder, used] = [join(home, path), new Date(Date.now() - daysAgo * DAY_MS)];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "contents.json"), JSON.stringify({ bytes: MB }).padEnd(MB));
  for (const each of [join(folder, "contents.json"), folder]) utimesSync(each, used, used);
  return folder;
}

const filled = ({ parts }) => parts.filter(({ bytes }) => bytes > 0).map(({ name }) => name);

test("`cache` shows every part, and --free empties them all and keeps the runs", async () => {
  await using repo = lonelyRepo();
  const { run_id } = await repo.verify({ "src/cart.js": CART_FIX });
  await repo.cli("search", "total");
  for (const path of ["mirrors/a", "models/owner", "environments/go_1.22"]) cached(repo, path, 0);

  await using app = await repo.app();
  // As the base that a hook has pinned, which no record names.
  const pinned = await app.store.blobs.put(Buffer.from("uncommitted work"));
  const [baseline] = (await app.store.notes.all("baseline")).values();

  const shown = (await repo.cli("cache", "--json")).json();
  expect(filled(shown)).toEqual(["environments", "toolchains", "git", "mirrors", "models", "index", "results"]);
  expect((await repo.cli("cache", "--free")).stdout).toContain(`Freed ${(shown.bytes / MB).toFixed(1)} MB.`);
  expect(filled(await showCache(app))).toEqual([]);
  expect([await app.store.blobs.renew(baseline), await app.store.blobs.renew(pinned)]).toEqual([false, true]);
  expect((await repo.cli("diff", run_id)).stdout).toContain("Math.round");
  expect((await searchCode(app, { query: "total" })).results[0].symbol).toBe("total");
  expect((await repo.verify({ "src/cart.js": CART_FIX })).verdict).toBe("PASS");
});

test("over the bound, the least recently used go, whatever their kind", async () => {
  await using repo = lonelyRepo();
  repo.env.REPOPILOT_CACHE_MB = "2.5";
  const paths = ["mirrors/new", "environments/go_1.22", "models/owner", "mirrors/old", "environments/abc"];
  const folders = paths.map((path, index) => cached(repo, path, index + 1));
  await using app = await repo.app();
  await pruneStore(app);
  expect(folders.map(existsSync)).toEqual([true, true, false, false, false]);

  await searchCode(app, { query: "total" });
  await app.store.notes.set("test-map", "a", {});
  await pruneStore({ ...app, env: { REPOPILOT_CACHE_MB: "0" } }, new Date(Date.now() + 2 * DAY_MS));
  expect(filled(await showCache(app))).toEqual([]);
});

test("while a run is at work, what was used lately is not freed", async () => {
  await using repo = lonelyRepo();
  const folders = [cached(repo, "environments/abc", 0), cached(repo, "environments/def", 1)];
  await using app = await repo.app();
  await using _lease = await app.store.leases.acquire("run a");
  expect(await freeCache(app)).toMatchObject({ bytes: MB, freed_bytes: MB });
  expect(folders.map(existsSync)).toEqual([true, false]);
});
