import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { markUsed } from "../../git/cache.js";
import { hasPackedCommit, mirrorName, unpackCommit } from "../../git/mirror.js";
import type { PackedCommit } from "../../git/packed-commit.js";
import type { App } from "../app.js";

const LOCK_POLL_MS = 100;

async function deliver({ store, signal }: App, mirror: string, packed: PackedCommit): Promise<void> {
  while (!(await hasPackedCommit(mirror, packed))) {
    await using lock = await store.leases.acquire(`mirror ${hostname()} ${mirror}`);
    if (lock) {
      const pack = packed.pack_sha256 ? await store.blobs.get(packed.pack_sha256) : undefined;
      return await unpackCommit(mirror, packed, pack, signal);
    }
    await sleep(LOCK_POLL_MS, undefined, { signal });
  }
}

/** A folder in this worker's home that serves as the run's checkout. */
export async function openMirror(
  app: App,
  repository: string,
  packedCommits: readonly PackedCommit[],
): Promise<string> {
  const mirror = join(app.home, "mirrors", mirrorName(repository, packedCommits));
  await markUsed(mirror);
  for (const packed of packedCommits) await deliver(app, mirror, packed);
  return mirror;
}
