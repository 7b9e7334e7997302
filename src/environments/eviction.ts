import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../core/errors.js";
import { discardFolder, sweep } from "../git/temporary.js";
import { CONTENTS_FILE, type Contents } from "./sealed.js";

const DEFAULT_BOUND_MB = 10_240;
/** Every session marks its environment as used when it starts, and may still be running this much later. */
const IN_USE_MS = 60 * 60 * 1000;

export interface Kept {
  name: string;
  bytes: number;
  used_ms: number;
}

export const isInUse = ({ used_ms }: Kept, now: number): boolean => now - used_ms <= IN_USE_MS;

export function boundOf(env: NodeJS.ProcessEnv): number {
  const stated = Number.parseFloat(env.REPOPILOT_CACHE_MB ?? "");
  return (stated >= 0 ? stated : DEFAULT_BOUND_MB) * 2 ** 20;
}

/** The least recently used that must go for the rest to fit. */
export function overflow<T extends Kept>(kept: readonly T[], boundBytes: number, now: number): T[] {
  let total = 0;
  return kept
    .toSorted((a, b) => b.used_ms - a.used_ms)
    .filter((each) => {
      total += each.bytes;
      return total > boundBytes && !isInUse(each, now);
    });
}

async function keptIn(cacheFolder: string, name: string): Promise<Kept[]> {
  const file = join(cacheFolder, name, CONTENTS_FILE);
  const [text, stats] = await Promise.all([readFile(file, "utf8").catch(ifMissing), stat(file).catch(ifMissing)]);
  return text && stats ? [{ name, bytes: (JSON.parse(text) as Contents).bytes, used_ms: stats.mtimeMs }] : [];
}

export async function keptEnvironments(cacheFolder: string): Promise<Kept[]> {
  const names = (await readdir(cacheFolder).catch(ifMissing)) ?? [];
  return (await Promise.all(names.map((name) => keptIn(cacheFolder, name)))).flat();
}

export async function evict(cacheFolder: string, env: NodeJS.ProcessEnv): Promise<void> {
  await sweep(cacheFolder);
  for (const { name } of overflow(await keptEnvironments(cacheFolder), boundOf(env), Date.now()))
    await discardFolder(join(cacheFolder, name), cacheFolder);
}
