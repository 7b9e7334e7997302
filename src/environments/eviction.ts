import { readdir, readFile, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../core/errors.js";
import { sweep, temporaryFolder } from "../git/temporary.js";
import { CONTENTS_FILE, type Contents } from "./sealed.js";

const DEFAULT_BOUND_MB = 10_240;
/** Every session marks its environment as used when it starts, and may still be running this much later. */
const IN_USE_MS = 60 * 60 * 1000;

export interface Kept {
  name: string;
  bytes: number;
  used_ms: number;
}

/** The least recently used that must go for the rest to fit. */
export function overflow(kept: readonly Kept[], boundBytes: number, now: number): Kept[] {
  let total = 0;
  return kept
    .toSorted((a, b) => b.used_ms - a.used_ms)
    .filter(({ bytes, used_ms }) => {
      total += bytes;
      return total > boundBytes && now - used_ms > IN_USE_MS;
    });
}

async function keptIn(cacheFolder: string, name: string): Promise<Kept[]> {
  const file = join(cacheFolder, name, CONTENTS_FILE);
  const [text, stats] = await Promise.all([readFile(file, "utf8").catch(ifMissing), stat(file).catch(ifMissing)]);
  return text && stats ? [{ name, bytes: (JSON.parse(text) as Contents).bytes, used_ms: stats.mtimeMs }] : [];
}

export async function evict(cacheFolder: string, env: NodeJS.ProcessEnv): Promise<void> {
  await sweep(cacheFolder);
  const stated = Number.parseFloat(env.REPOPILOT_CACHE_MB ?? "");
  const kept = await Promise.all((await readdir(cacheFolder)).map((name) => keptIn(cacheFolder, name)));
  for (const { name } of overflow(kept.flat(), (stated >= 0 ? stated : DEFAULT_BOUND_MB) * 2 ** 20, Date.now())) {
    // Moved first, so that nobody finds half of it.
    await using bin = await temporaryFolder(cacheFolder);
    await rename(join(cacheFolder, name), join(bin.path, name)).catch(ifMissing);
  }
}
