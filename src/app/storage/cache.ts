// Everything on this machine that can be made again, under one bound.
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { groupBy } from "../../core/collections.js";
import { ifMissing } from "../../core/errors.js";
import { boundOf, isInUse, type Kept, keptEnvironments, overflow } from "../../environments/eviction.js";
import { bytesIn, discardFolder } from "../../git/temporary.js";
import { dropIndex, indexBytes, shrinkFile, sizedNotes } from "../../store/caches.js";
import { dropUnnamedBlobs } from "../../store/retention.js";
import type { App } from "../app.js";

/** What the notes of these topics name can be made again. */
export const CACHED_TOPICS = ["baseline", "test-map", "proof", "packs"];

const LAST_USES = "cache-uses";

export const CACHE_PARTS = {
  environments: "installed dependencies",
  toolchains: "downloaded toolchains and servers",
  git: "the histories of recent bases, and files that partial clones lack",
  mirrors: "a worker's copies of repositories",
  models: "embedding models and their runtime",
  index: "the search index and its embeddings",
  results: "cached baselines, test maps and proofs",
};

type Part = keyof typeof CACHE_PARTS;

interface Entry extends Kept {
  part: Part;
  /** The blob that it names. */
  sha256?: string | null;
  remove(): Promise<void>;
}

export interface CacheReport {
  bytes: number;
  bound_bytes: number;
  freed_bytes: number;
  parts: { name: string; holds: string; bytes: number }[];
}

/** The models are used when the index is. */
export async function markIndexUsed({ store }: App): Promise<void> {
  const last = (await store.notes.get<number>(LAST_USES, "index")) ?? 0;
  if (Date.now() - last > 60_000) await store.notes.set(LAST_USES, "index", Date.now());
}

async function foldersIn({ home, temporaryRoot }: App, part: Part, parent: string, used?: number): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const name of (await readdir(join(home, parent)).catch(ifMissing)) ?? []) {
    const path = join(home, parent, name);
    const stats = await stat(path).catch(ifMissing);
    if (!stats) continue;
    const used_ms = Math.max(stats.mtimeMs, used ?? 0);
    entries.push({ part, name, used_ms, bytes: await bytesIn(path), remove: () => discardFolder(path, temporaryRoot) });
  }
  return entries;
}

async function environmentsOf({ home }: App): Promise<Entry[]> {
  const folder = join(home, "environments");
  return (await keptEnvironments(folder)).map((kept) => ({
    ...kept,
    part: /^[0-9a-f]+$/.test(kept.name) ? "environments" : "toolchains",
    remove: () => discardFolder(join(folder, kept.name), folder),
  }));
}

/** A team's database is not this machine's to empty. */
async function rowsOf({ store }: App, indexUsed: number): Promise<Entry[]> {
  if (store.engine !== "sqlite") return [];
  const results = (await sizedNotes(store, CACHED_TOPICS)).map(
    ({ topic, key, sha256, stored_at, bytes }): Entry => ({
      part: "results",
      name: key,
      sha256,
      bytes,
      used_ms: Date.parse(stored_at),
      remove: () => store.notes.delete(topic, key),
    }),
  );
  const index = { name: "index", bytes: await indexBytes(store), used_ms: indexUsed, remove: () => dropIndex(store) };
  return index.bytes > 0 ? [...results, { part: "index", ...index }] : results;
}

async function entriesOf(app: App): Promise<Entry[]> {
  const indexUsed = (await app.store.notes.get<number>(LAST_USES, "index")) ?? 0;
  return [
    ...(await environmentsOf(app)),
    ...(await foldersIn(app, "git", "git/histories")),
    ...(await foldersIn(app, "git", "git/fetched")),
    ...(await foldersIn(app, "mirrors", "mirrors")),
    ...(await foldersIn(app, "models", "models", indexUsed)),
    ...(await rowsOf(app, indexUsed)),
  ];
}

const bytesOf = (entries: readonly Entry[]) => entries.reduce((sum, { bytes }) => sum + bytes, 0);

function reportOn({ env }: App, entries: readonly Entry[], freed: readonly Entry[]): CacheReport {
  const gone = new Set(freed);
  const kept = entries.filter((entry) => !gone.has(entry));
  const byPart = groupBy(kept, ({ part }): string => part);
  const parts = Object.entries(CACHE_PARTS).map(([name, holds]) => ({
    name,
    holds,
    bytes: bytesOf(byPart.get(name) ?? []),
  }));
  return { bytes: bytesOf(kept), bound_bytes: boundOf(env), freed_bytes: bytesOf(freed), parts };
}

export async function showCache(app: App): Promise<CacheReport> {
  return reportOn(app, await entriesOf(app), []);
}

async function removeAll({ store }: App, entries: readonly Entry[]): Promise<void> {
  const start = new Date().toISOString();
  for (const { remove } of entries) await remove();
  await dropUnnamedBlobs(store, start, new Set(entries.map(({ sha256 }) => sha256)));
}

/** Removes the least recently used, until the rest is within the bound. */
export async function pruneCache(app: App, now: number): Promise<void> {
  await removeAll(app, overflow(await entriesOf(app), boundOf(app.env), now));
}

/** While a run is at work, what it may be using stays. */
export async function freeCache(app: App): Promise<CacheReport> {
  const { store } = app;
  const [entries, isBusy] = [await entriesOf(app), (await store.leases.heldNames("")).length > 0];
  const freed = entries.filter((entry) => !(isBusy && isInUse(entry, Date.now())));
  await removeAll(app, freed);
  if (store.engine === "sqlite" && !isBusy) await shrinkFile(store);
  return reportOn(app, entries, freed);
}
