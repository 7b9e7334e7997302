// What set-up left in its copy of the base, and which of that may be kept.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import type { InstallRules } from "./install-rules.js";

const BOOKKEEPING = /(^|\/)([^/]*\.lock|vendor\/.*)$/;
const BUILT = /(^|\/)(dist|build|out|target)\/|\.(so|pyd|node|dylib|o|a|class)$/;

export interface Additions {
  /** Folders of installed dependencies. */
  folders: string[];
  /** Folders in those that must be writable. */
  scratch: string[];
  bookkeeping: string[];
  /** Any other file. It may have been made from the base's code. */
  products: string[];
}

export async function additionsIn(
  root: string,
  known: ReadonlySet<string>,
  rules: readonly InstallRules[],
): Promise<Additions> {
  const found: Additions = { folders: [], scratch: [], bookkeeping: [], products: [] };
  const neverKept = new Set([".git", ...rules.flatMap(({ discarded = [] }) => discarded)]);
  const bookkeeping = [BOOKKEEPING, ...rules.flatMap((each) => each.bookkeeping ?? [])];
  const kinds = rules.flatMap(({ dependencyFolder }) => dependencyFolder ?? []);
  const isFixture = (folder: string, beside = "") =>
    !known.has(posix.join(folder, "..", beside)) && [...known].some((path) => path.startsWith(`${folder}/`));
  const visit = async (folder: string): Promise<void> => {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      if (known.has(path) || neverKept.has(entry.name)) continue;
      if (entry.isDirectory()) {
        const kind = kinds.find(({ name, marker, beside }) =>
          marker ? existsSync(join(root, path, marker)) : entry.name === name && !isFixture(path, beside),
        );
        found.scratch.push(...(kind?.scratch ?? []).map((name) => `${path}/${name}`));
        if (kind) found.folders.push(path);
        else await visit(path);
      } else if (entry.isFile() || entry.isSymbolicLink()) {
        (bookkeeping.some((shape) => shape.test(path)) ? found.bookkeeping : found.products).push(path);
      }
    }
  };
  await visit("");
  return found;
}

export function looksBuilt(path: string): boolean {
  return BUILT.test(path);
}
