// What is in a checkout now. No link is followed.
import { constants, type Stats } from "node:fs";
import { access, lstat, readdir, readFile, readlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { ifMissing } from "../core/errors.js";
import { ancestors } from "../core/paths.js";

export interface Owner {
  uid: number;
  gid: number;
}

export interface FileState {
  kind: "file" | "link";
  /** The content, or a link's target, in base64. */
  bytes: string;
  permissions: number;
  /** Left out for a new file, which belongs to whoever writes it. */
  owner?: Owner;
}

export interface FolderState {
  path: string;
  permissions: number;
  owner: Owner;
}

const attributesOf = ({ mode, uid, gid }: Stats) => ({ permissions: mode & 0o7777, owner: { uid, gid } });

/** The folders above a path as far as they exist, and what stands in place of the next, if anything does. */
async function walkTo(root: string, path: string): Promise<{ folders: FolderState[]; blocker?: string }> {
  const folders: FolderState[] = [];
  for (const parent of ancestors(path)) {
    const stats = await lstat(join(root, parent)).catch(ifMissing);
    if (!stats?.isDirectory()) return { folders, blocker: stats && parent };
    folders.push({ path: parent, ...attributesOf(stats) });
  }
  return { folders };
}

/** What is at a path: a file or link, nothing, a folder, or something that must not be written through. */
export async function stateOf(root: string, path: string): Promise<FileState | undefined | "folder" | "blocked"> {
  if ((await walkTo(root, path)).blocker) return "blocked";
  const stats = await lstat(join(root, path)).catch(ifMissing);
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) {
    const bytes = (await readlink(join(root, path), "buffer")).toString("base64");
    return { kind: "link", bytes, ...attributesOf(stats), permissions: 0 };
  }
  if (!stats.isFile()) return stats.isDirectory() ? "folder" : "blocked";
  return { kind: "file", bytes: await readFile(join(root, path), "base64"), ...attributesOf(stats) };
}

export function isSame(a: FileState | undefined, b: FileState | undefined): boolean {
  const isExecutable = (state?: FileState) => ((state?.permissions ?? 0) & 0o100) !== 0;
  return a?.kind === b?.kind && a?.bytes === b?.bytes && isExecutable(a) === isExecutable(b);
}

/** All that is below a folder, with each folder before what it holds. */
export async function contentsOf(root: string, folder: string): Promise<{ files: string[]; folders: string[] }> {
  const found = { files: [] as string[], folders: [] as string[] };
  const visit = async (path: string): Promise<void> => {
    found.folders.push(path);
    for (const entry of await readdir(join(root, path), { withFileTypes: true })) {
      if (entry.isDirectory()) await visit(posix.join(path, entry.name));
      else found.files.push(posix.join(path, entry.name));
    }
  };
  await visit(folder);
  return found;
}

/** What still takes a path once the `leaving` ones are gone: a file makes way for a folder, or the other way round. */
export async function obstaclesAt(
  root: string,
  path: string,
  found: "folder" | "blocked",
  leaving: ReadonlySet<string>,
): Promise<string[]> {
  if (found === "folder") return (await contentsOf(root, path)).files.filter((file) => !leaving.has(file));
  const { blocker } = await walkTo(root, path);
  return blocker && leaving.has(blocker) ? [] : [blocker ?? path];
}

/** The folders that writing or removing a path could remove: those above it, and those in its place. */
export async function foldersAround(root: string, path: string): Promise<FolderState[]> {
  const { folders, blocker } = await walkTo(root, path);
  if (blocker || !(await lstat(join(root, path)).catch(ifMissing))?.isDirectory()) return folders;
  for (const inner of (await contentsOf(root, path)).folders) {
    folders.push({ path: inner, ...attributesOf(await lstat(join(root, inner))) });
  }
  return folders;
}

/** The folders in which this user could not write or remove the path. */
export async function readOnlyFolders(root: string, path: string): Promise<string[]> {
  const around = (await foldersAround(root, path)).map((folder) => folder.path);
  const nearest = around.findLast((folder) => path.startsWith(`${folder}/`)) ?? ".";
  const readOnly: string[] = [];
  for (const folder of [nearest, ...around.filter((each) => `${each}/`.startsWith(`${path}/`))]) {
    await access(join(root, folder), constants.W_OK | constants.X_OK).catch(() => readOnly.push(folder));
  }
  return readOnly;
}
