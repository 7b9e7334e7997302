import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasParcel, mirrorName, unpackParcel } from "../../git/mirror.js";
import type { Parcel } from "../../git/parcel.js";
import type { App } from "../app.js";

const LOCK_POLL_MS = 100;

async function deliver({ store, signal }: App, mirror: string, parcel: Parcel): Promise<void> {
  while (!(await hasParcel(mirror, parcel))) {
    await using lock = await store.leases.acquire(`mirror ${hostname()} ${mirror}`);
    if (lock) {
      const pack = parcel.pack_sha256 ? await store.blobs.get(parcel.pack_sha256) : undefined;
      return await unpackParcel(mirror, parcel, pack, signal);
    }
    await sleep(LOCK_POLL_MS, undefined, { signal });
  }
}

/** A folder in this worker's home that serves as the run's checkout. */
export async function openMirror(app: App, repository: string, parcels: readonly Parcel[]): Promise<string> {
  const mirror = join(app.home, "mirrors", mirrorName(repository, parcels));
  for (const parcel of parcels) await deliver(app, mirror, parcel);
  return mirror;
}
