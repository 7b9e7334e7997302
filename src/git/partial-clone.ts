// A clone made with `--filter` lacks some of its files, and its remote has promised them.
import { mkdir, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifMissing } from "../core/errors.js";
import { hashJson } from "../core/hash.js";
import { evictIdle, markUsed } from "./cache.js";
import type { Checkout } from "./checkout.js";
import { gitText } from "./git.js";
import { type Destination, fetchObjects, settingsOf } from "./transport.js";

const UNUSED_MS = 30 * 24 * 60 * 60_000;

/** Where what the checkout lacks is kept, since nothing is written to its `.git`. Undefined if it is not partial. */
export async function openFetchedObjects(checkout: Checkout, cacheFolder: string): Promise<string | undefined> {
  const packs = (await readdir(join(checkout.objects, "pack")).catch(ifMissing)) ?? [];
  if (!packs.some((name) => name.endsWith(".promisor"))) return undefined;
  const folder = join(cacheFolder, "fetched", hashJson(checkout.objects));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await markUsed(folder);
  await evictIdle(dirname(folder), 0, UNUSED_MS);
  return folder;
}

/** Fetches, in one request, all that `gitFolder` lacks of a commit's files. */
export async function fetchMissingFiles(checkout: Checkout, commit: string, to: Destination): Promise<void> {
  const list = ["--git-dir", to.gitFolder, "rev-list", "--objects", "--no-walk", "--missing=print", commit];
  const missing = (await gitText(list, { cwd: to.gitFolder })).match(/(?<=^\?)\w+/gm);
  if (!missing) return;
  const settings = new Map(await settingsOf(checkout));
  const promisor = [...settings].find(([key, value]) => /^remote\..+\.promisor$/.test(key) && value === "true")?.[0];
  const remote = settings.get("extensions.partialclone") ?? promisor?.replace(/^remote\.|\.promisor$/g, "") ?? "origin";
  await fetchObjects(checkout, settings.get(`remote.${remote}.url`) ?? remote, missing, to);
}
