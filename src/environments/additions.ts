// What set-up left in its copy of the base, and which of that may be kept.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";

const NEVER_KEPT = new Set([".git", "__pycache__"]);
/** What package managers write beside their folders. None of it is made from the project's code. */
const BOOKKEEPING =
  /(^|\/)(\.yarn\/install-state\.gz|[^/]*\.egg-info\/.*|[^/]*\.lock|package-lock\.json|pnpm-lock\.yaml|go\.(work\.)?sum|_{0,2}version_{0,2}\.py|vendor\/.*)$/;
const BUILT = /(^|\/)(dist|build|out|target)\/|\.(so|pyd|node|dylib|o|a|class)$/;

export interface Additions {
  /** Folders of installed dependencies. */
  folders: string[];
  bookkeeping: string[];
  /** Any other file. It may have been made from the base's code. */
  products: string[];
}

export async function additionsIn(root: string, known: ReadonlySet<string>): Promise<Additions> {
  const found: Additions = { folders: [], bookkeeping: [], products: [] };
  const visit = async (folder: string): Promise<void> => {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      if (known.has(path) || NEVER_KEPT.has(entry.name)) continue;
      if (entry.isDirectory()) {
        // A fixture may hold a node_modules of its own, which is the copy's to give.
        const isInstalled =
          entry.name === "node_modules" ? !isKnownFolder(path, known) : existsSync(join(root, path, "pyvenv.cfg"));
        if (isInstalled) found.folders.push(path);
        else await visit(path);
      } else if (entry.isFile() || entry.isSymbolicLink()) {
        (BOOKKEEPING.test(path) ? found.bookkeeping : found.products).push(path);
      }
    }
  };
  await visit("");
  return found;
}

function isKnownFolder(folder: string, known: ReadonlySet<string>): boolean {
  return [...known].some((path) => path.startsWith(`${folder}/`)) && !known.has(posix.join(folder, "../package.json"));
}

export function looksBuilt(path: string): boolean {
  return BUILT.test(path);
}
