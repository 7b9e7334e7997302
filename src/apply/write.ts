import { chmod, lchown, mkdir, open, rename, rm, rmdir, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode } from "../core/errors.js";
import { ancestors } from "../core/paths.js";
import { contentsOf, type FileState, type FolderState, isSame, type Owner, stateOf } from "./disk.js";
import type { Journal, JournalEntry, Side } from "./journal.js";

const opposite = (side: Side): Side => (side === "before" ? "after" : "before");
const temporaryBeside = (path: string) => join(dirname(path), ".repopilot-apply.tmp");

/**
 * Brings the files to one side of the journal, each by one rename. It can be run again after a crash.
 * Returns the paths that it left alone because the user has edited them.
 */
export async function writeSide(journal: Journal, side: Side): Promise<string[]> {
  const { root, entries } = journal;
  const folders = side === "before" ? (journal.folders ?? []) : [];
  const [removed, written] = [entries.filter((entry) => !entry[side]), entries.filter((entry) => entry[side])];
  const left: string[] = [];
  const writeAll = async (some: readonly JournalEntry[]) => {
    for (const entry of some) if (!(await writeEntry(root, entry, side))) left.push(entry.path);
  };
  await writeAll(removed);
  // A folder that is needed again is never removed, so it keeps its mode and owner.
  const kept = new Set([...folders.map(({ path }) => path), ...written.flatMap(({ path }) => ancestors(path))]);
  for (const { path } of removed) await removeEmptyParents(root, path, kept);
  for (const folder of folders) await restoreFolder(root, folder);
  await writeAll(written);
  return left;
}

async function writeEntry(root: string, entry: JournalEntry, side: Side): Promise<boolean> {
  const [path, wanted] = [join(root, entry.path), entry[side]];
  let found = await stateOf(root, entry.path);
  if (found === "blocked") return !wanted;
  await rm(temporaryBeside(path), { force: true });
  if (found === "folder") {
    if (!wanted) return true;
    const { files, folders } = await contentsOf(root, entry.path);
    if (files.length > 0) return false;
    for (const folder of folders.reverse()) await rmdir(join(root, folder));
    found = undefined;
  }
  if (isSame(found, wanted)) return true;
  if (!isSame(found, entry[opposite(side)])) return false;
  await (wanted ? replace(path, wanted) : rm(path, { force: true }));
  return true;
}

async function replace(path: string, { kind, bytes, permissions, owner }: FileState): Promise<void> {
  const [temporary, content] = [temporaryBeside(path), Buffer.from(bytes, "base64")];
  await mkdir(dirname(path), { recursive: true });
  if (kind === "link") {
    await symlink(content, temporary);
    await setOwner(temporary, owner);
  } else {
    await using file = await open(temporary, "wx", 0o600);
    await file.writeFile(content);
    // In this order, since a change of owner clears the set-ID bits.
    await setOwner(temporary, owner);
    await file.chmod(permissions);
    await file.sync();
  }
  await rename(temporary, path);
}

/** As far as this user may: only root can give a file away, and others can choose among their own groups. */
async function setOwner(path: string, owner: Owner | undefined): Promise<void> {
  if (!owner) return;
  for (const uid of [owner.uid, -1]) {
    try {
      return await lchown(path, uid, owner.gid);
    } catch (error) {
      if (!hasCode(error, "EPERM", "EINVAL", "ENOTSUP")) throw error;
    }
  }
}

/** One that is there is left as it is. */
async function restoreFolder(root: string, { path, permissions, owner }: FolderState): Promise<void> {
  if ((await stateOf(root, path)) !== undefined) return;
  await mkdir(join(root, path), { mode: permissions });
  await setOwner(join(root, path), owner);
  await chmod(join(root, path), permissions);
}

/** As with git, a folder that cannot be removed stays. */
async function removeEmptyParents(root: string, path: string, kept: ReadonlySet<string>): Promise<void> {
  if ((await stateOf(root, path)) !== undefined) return;
  for (const folder of ancestors(path).reverse()) {
    if (kept.has(folder)) return;
    await rmdir(join(root, folder)).catch(() => {});
  }
}
