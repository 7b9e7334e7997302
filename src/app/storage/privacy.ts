// What RepoPilot keeps on this machine, and removing it.
import { lstat, readdir, rmdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { unique } from "../../core/collections.js";
import { ifMissing, UserError } from "../../core/errors.js";
import { findSecrets } from "../../core/secrets.js";
import { listed } from "../../core/text.js";
import { removeFolder } from "../../git/temporary.js";
import { rowCounts, runsIn, storedBlobs, storedTexts } from "../../store/retention.js";
import type { Store } from "../../store/store.js";
import { type App, embeddedStoreOf } from "../app.js";
import { CACHE_PARTS } from "./cache.js";
import { retentionOf } from "./retention.js";

/** The folders in REPOPILOT_HOME. */
const FOLDERS: Record<string, string> = {
  clones: "repositories that the server cloned",
  demo: "the demo's repositories",
  environments: CACHE_PARTS.environments,
  git: CACHE_PARTS.git,
  hooks: "the bases that agents' hooks have pinned",
  mirrors: CACHE_PARTS.mirrors,
  models: CACHE_PARTS.models,
  tmp: "copies of code, while a command runs",
};

export type PrivacyAudit = Awaited<ReturnType<typeof auditPrivacy>>;

const filesOfStore = (file: string) => [file, `${file}-wal`, `${file}-shm`];

async function existing(paths: readonly string[]) {
  const found = await Promise.all(paths.map(async (path) => ({ path, stats: await lstat(path).catch(ifMissing) })));
  return found.flatMap(({ path, stats }) => (stats ? [{ path, stats }] : []));
}

/** Says where and of what kind, never the secret itself. */
async function secretsIn(store: Store): Promise<{ place: string; kinds: string[] }[]> {
  const found: { place: string; kinds: string[] }[] = [];
  const look = (place: string, text: string) => {
    const kinds = unique(findSecrets(text).map(({ kind }) => kind));
    if (kinds.length > 0) found.push({ place, kinds });
  };
  for await (const { place, text } of storedTexts(store)) look(place, text);
  for (const { sha256 } of await storedBlobs(store))
    look(`blob ${sha256}`, (await store.blobs.find(sha256))?.toString("latin1") ?? "");
  return found;
}

export async function auditPrivacy({ store, home, env }: App) {
  const files = await existing(store.engine === "sqlite" ? filesOfStore(store.location) : []);
  const folders = await existing(Object.keys(FOLDERS).map((name) => join(home, name)));
  return {
    store: store.location,
    files: files.map(({ path, stats }) => ({ path, bytes: stats.size, private: (stats.mode & 0o077) === 0 })),
    folders: folders.map(({ path }) => ({ path, holds: FOLDERS[basename(path)] ?? "" })),
    rows: await rowCounts(store),
    retention: retentionOf(env),
    secrets: await secretsIn(store),
  };
}

export interface Removal {
  remove: string[];
  /** What stays, and why. */
  keep: string[];
  /** Runs that could no longer be undone. */
  applied_runs: string[];
}

/** REPOPILOT_HOME may name a folder that has other uses. Then a `tmp` or `models` in it may not be ours. */
async function foldersOf(home: string): Promise<Pick<Removal, "remove" | "keep">> {
  const names = (await readdir(home).catch(ifMissing)) ?? [];
  const ours = names.filter((name) => Object.hasOwn(FOLDERS, name));
  const others = names.filter(
    (name) => !ours.includes(name) && !filesOfStore(embeddedStoreOf(home)).includes(join(home, name)),
  );
  if (others.length === 0) return { remove: ours.map((name) => join(home, name)), keep: [] };
  return { remove: [], keep: [`${home}, since it also holds ${listed(others)}`] };
}

export async function planRemoval({ store, home }: App): Promise<Removal> {
  const busy = await store.leases.heldNames("");
  if (store.engine === "sqlite" && busy.length > 0)
    throw new UserError("run-busy", `Another process is working on ${listed(busy)}.`, "Let it end, or cancel it.");
  if (store.engine !== "sqlite") {
    const { remove, keep } = await foldersOf(home);
    return { remove, keep: [...keep, `${store.location}, since others may use it`], applied_runs: [] };
  }
  const isOwn = store.location === embeddedStoreOf(home);
  const { remove, keep } = isOwn
    ? await foldersOf(home)
    : { remove: [], keep: [`${home}, since another store was named`] };
  const files = (await existing(filesOfStore(store.location))).map(({ path }) => path);
  return { remove: [...files, ...remove], keep, applied_runs: (await runsIn(store, ["APPLIED"])).map(({ id }) => id) };
}

/** Checkouts are never touched. */
export async function uninstall({ home }: App, { remove }: Removal): Promise<void> {
  for (const path of remove) await removeFolder(path);
  // It goes only if nothing else is in it.
  await rmdir(home).catch(() => {});
}
