// Whether a checkout can be brought to one side of a journal. Nothing here writes.
import { unique } from "../core/collections.js";
import { isSame, obstaclesAt, readOnlyFolders, stateOf } from "./disk.js";
import type { Journal, Side } from "./journal.js";

/** The paths that are on neither side of the journal, or in the way of one: they are the user's. */
export async function editedPaths({ root, entries }: Journal, to: Side): Promise<string[]> {
  const leaving = new Set(entries.filter((entry) => !entry[to]).map(({ path }) => path));
  const edited: string[][] = [];
  for (const entry of entries) {
    const { path, before, after } = entry;
    const found = await stateOf(root, path);
    if (typeof found !== "string") {
      if (!isSame(found, before) && !isSame(found, after)) edited.push([path]);
    } else if (entry[to]) {
      edited.push(before && after ? [path] : await obstaclesAt(root, path, found, leaving));
    }
  }
  return unique(edited.flat());
}

/** The changed paths, by whether they are as they were before the patch. */
export async function presenceOf({ root, entries }: Journal): Promise<{ reverted: string[]; others: string[] }> {
  const presence = { reverted: [] as string[], others: [] as string[] };
  for (const { path, before, after } of entries) {
    if (isSame(before, after)) continue;
    const found = await stateOf(root, path);
    presence[isSame(typeof found === "string" ? undefined : found, before) ? "reverted" : "others"].push(path);
  }
  return presence;
}

export async function unwritableFolders(root: string, paths: readonly string[]): Promise<string[]> {
  const folders: string[] = [];
  for (const path of paths) folders.push(...(await readOnlyFolders(root, path)));
  return unique(folders);
}
