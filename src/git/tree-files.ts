import { posix } from "node:path";
import { decode } from "../core/text.js";
import type { Trees } from "./trees.js";

/** One folder of a tree, read as text. Paths are relative to that folder. */
export interface TreeFiles {
  paths: readonly string[];
  has(path: string): boolean;
  text(path: string): Promise<string | undefined>;
  /** Changes whenever the file does. */
  oid(path: string): string | undefined;
}

export async function treeFiles(trees: Trees, tree: string, folder = ""): Promise<TreeFiles> {
  const listing = await trees.list(tree);
  const prefix = folder === "" ? "" : `${folder}/`;
  return {
    paths: [...listing.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
    has: (path) => listing.has(posix.join(folder, path)),
    oid: (path) => listing.get(posix.join(folder, path))?.oid,
    async text(path) {
      const bytes = await trees.read(tree, posix.join(folder, path));
      return bytes && decode(bytes);
    },
  };
}

export function filesIn(files: TreeFiles, folder: string): TreeFiles {
  if (folder === "") return files;
  return {
    paths: files.paths.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1)),
    has: (path) => files.has(posix.join(folder, path)),
    oid: (path) => files.oid(posix.join(folder, path)),
    text: (path) => files.text(posix.join(folder, path)),
  };
}

export function textsOf(files: TreeFiles, paths: readonly string[]): Promise<{ path: string; text: string }[]> {
  return Promise.all(paths.map(async (path) => ({ path, text: (await files.text(path)) ?? "" })));
}
