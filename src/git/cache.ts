// Git objects that are slow to come by, kept between commands. No sandbox ever sees this folder.
import { readdir, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../core/errors.js";
import { removeFolder } from "./temporary.js";

/** Whether the entry exists. */
export async function markUsed(entry: string): Promise<boolean> {
  const now = new Date();
  return (await utimes(entry, now, now).then(() => true, ifMissing)) ?? false;
}

/** Removes all but the `keep` entries that were used last, except those used within `idleMs`. */
export async function evictIdle(folder: string, keep: number, idleMs: number): Promise<void> {
  const paths = ((await readdir(folder).catch(ifMissing)) ?? []).map((name) => join(folder, name));
  const entries = await Promise.all(
    paths.map(async (path) => ({ path, used: (await stat(path).catch(ifMissing))?.mtimeMs ?? 0 })),
  );
  const older = entries.sort((a, b) => b.used - a.used).slice(keep);
  // What cannot be removed now is tried again next time.
  await Promise.allSettled(
    older.filter(({ used }) => Date.now() - used > idleMs).map(({ path }) => removeFolder(path)),
  );
}
