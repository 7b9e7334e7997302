// The repositories that the server knows: clones that it made, and checkouts under `--allow-path`.

import { mkdir, realpath } from "node:fs/promises";
import { basename, join } from "node:path";
import { UserError } from "../../core/errors.js";
import { sha256 } from "../../core/hash.js";
import { clone, updateClone } from "../../git/clone.js";
import { parseCloneUrl } from "../../git/clone-url.js";
import { leaseOfCheckout } from "../../store/leases.js";
import type { App } from "../app.js";
import { allowedCheckout, isAllowedPath } from "./allowed-paths.js";

const TOPIC = "repositories";

export interface Repository {
  id: string;
  name: string;
  /** Where it was cloned from. Null for a checkout of the user's own. */
  url: string | null;
  path: string;
  created_at: string;
}

/** Where repositories may come from. */
export interface Sources {
  paths: readonly string[];
  hosts: readonly string[];
}

/** A run names its checkout by path, so every run has a repository's ID, also one from the command line. */
export function repositoryId(root: string): string {
  return sha256(root).slice(0, 16);
}

const clonesFolder = ({ home }: App) => join(home, "clones");

export async function requireOwnCheckout(app: App, root: string): Promise<void> {
  if (!(await isAllowedPath(root, [clonesFolder(app)]))) return;
  const hint = "Save the patch, and apply it in a checkout of your own.";
  throw new UserError(
    "read-only-clone",
    "This run is on a clone that the server keeps, which no run may change.",
    hint,
  );
}

async function remember(app: App, path: string, url: string | null, prepare?: () => Promise<void>) {
  const id = repositoryId(path);
  const known = await app.store.notes.get<Repository>(TOPIC, id);
  if (known) return { repository: known, isNew: false };
  await prepare?.();
  const repository = { id, name: basename(path), url, path, created_at: new Date().toISOString() };
  await app.store.notes.set(TOPIC, id, repository);
  return { repository, isNew: true };
}

export async function addCheckout(app: App, sources: Sources, path: string) {
  return remember(app, await allowedCheckout(path, sources.paths), null);
}

export async function addClone(app: App, sources: Sources, url: string) {
  const source = parseCloneUrl(url, sources.hosts);
  await mkdir(clonesFolder(app), { recursive: true, mode: 0o700 });
  const path = join(await realpath(clonesFolder(app)), sha256(source.identity).slice(0, 16), source.name);
  return remember(app, path, source.url, () => clone(source, path, app.temporaryRoot, app.signal));
}

/** Newest first. `next` is the `before` of the following page. */
export async function listRepositories(app: App, { before, limit }: { before?: string; limit: number }) {
  if (before) await getRepository(app, before);
  const all = [...(await app.store.notes.all<Repository>(TOPIC)).values()].reverse();
  const rest = all.slice(all.findIndex(({ id }) => id === before) + 1);
  const repositories = rest.slice(0, limit);
  return { repositories, next: rest.length > limit ? (repositories.at(-1)?.id ?? null) : null };
}

export async function getRepository(app: App, id: string): Promise<Repository> {
  const repository = await app.store.notes.get<Repository>(TOPIC, id);
  if (repository) return repository;
  throw new UserError("unknown-repository", `There is no repository "${id}".`, "GET /repositories lists them.");
}

/** The app, in a repository's folder. A checkout must still be allowed: the server may have been started anew. */
export async function inRepository(app: App, sources: Sources, id: string): Promise<App> {
  const { url, path } = await getRepository(app, id);
  return { ...app, folder: url ? path : await allowedCheckout(path, sources.paths) };
}

export async function updateRepository(app: App, sources: Sources, id: string): Promise<Repository> {
  const repository = await getRepository(app, id);
  if (!repository.url) {
    throw new UserError("not-a-clone", `${repository.path} is your own checkout.`, "Update it with git.");
  }
  const source = parseCloneUrl(repository.url, sources.hosts);
  await using lease = await app.store.leases.acquire(leaseOfCheckout(repository.path));
  if (!lease) throw new UserError("checkout-busy", "The clone is being updated.", "Try again when that has ended.");
  await updateClone(source, repository.path, app.signal);
  return repository;
}

/** Its files and its runs stay. */
export async function forgetRepository(app: App, id: string): Promise<void> {
  await app.store.notes.delete(TOPIC, (await getRepository(app, id)).id);
}
