// Build tools tell changed files by their times. So each copy's times are set from what its files hold.
import { createHash } from "node:crypto";
import { readdir, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { groupBy } from "../../core/collections.js";
import { joinPaths } from "../../core/paths.js";
import { BUILD_CACHE } from "../../environments/package-manager.js";
import { readBack } from "../../sandbox/read-back.js";

const LONG_AGO = new Date("2000-01-01T00:00:00Z");
/** Some file systems and some makes count in whole seconds. */
const MARGIN_MS = 1000;
/** A new one may come before another of its name on the include path, which no build tool notices. */
const MAY_BE_INCLUDED = /\.(h|hh|hpp|hxx|inc|inl|ipp|tcc|tpp|def|gch|pch)$|(^|\/)[a-z_]+$/;

/** Adds the hash of each file to a list in the build cache. */
export function recordHashes(list: string): string {
  return `{ find -L . -name .git -prune -o -type f -exec cmake -E sha256sum {} + || true; } >> ${BUILD_CACHE}/${list}`;
}

async function filesBelow(root: string, folder = ""): Promise<string[]> {
  const entries = (await readdir(join(root, folder), { withFileTypes: true })).filter(({ name }) => name !== ".git");
  const lists = entries.map((entry) => {
    const path = joinPaths(folder, entry.name);
    return entry.isDirectory() ? filesBelow(root, path) : [path];
  });
  return (await Promise.all(lists)).flat();
}

/** A file that is as it was when the cache was built becomes older than all in the cache. Any other becomes newer. */
export async function setTimesByContent(folder: string, cache: string, list: string): Promise<void> {
  const text = (await readBack(cache, list))?.toString();
  if (text === undefined) return;
  const recorded = groupBy(text.matchAll(/^(\w{64}) {2}\.\/(.+)$/gm), ([, , path = ""]) => path);
  const added = (await filesBelow(folder)).filter((path) => !recorded.has(path));
  const rebuildsAll = added.some((path) => MAY_BE_INCLUDED.test(path));
  const newer = new Date(Math.max(Date.now(), (await stat(join(cache, list))).mtimeMs + MARGIN_MS));
  const [same, changed]: [string[], string[]] = [[], []];
  for (const path of [...recorded.keys(), ...added]) {
    // This follows no link out of the copy.
    const bytes = await readBack(folder, path);
    const hash = bytes && createHash("sha256").update(bytes).digest("hex");
    const isSame = !rebuildsAll && recorded.get(path)?.every(([, was]) => was === hash);
    if (bytes) (isSame ? same : changed).push(path);
  }
  // A link may now lead to a file that is itself unchanged, so the changed come last.
  for (const path of same) await utimes(join(folder, path), LONG_AGO, LONG_AGO);
  for (const path of changed) await utimes(join(folder, path), newer, newer);
}
