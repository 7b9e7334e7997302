import { mkdir, open, readdir, rename, rm, rmdir, symlink } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { ifMissing } from "../core/errors.js";
import { clearsUp, type FileState, isSame, type Journal, type JournalEntry, stateOf } from "./journal.js";

export type Side = "before" | "after";

const opposite = (side: Side): Side => (side === "before" ? "after" : "before");
const temporaryBeside = (path: string) => join(dirname(path), ".repopilot-apply.tmp");

/** The paths that are on neither side of the journal: the user has edited them. */
export async function editedPaths({ root, entries }: Journal, to: Side): Promise<string[]> {
  const leaving = new Set(entries.filter((entry) => !entry[to]).map(({ path }) => path));
  const edited: string[] = [];
  for (const entry of entries) {
    const found = await stateOf(root, entry.path);
    const isKnown =
      typeof found === "string"
        ? !entry[to] || (!entry[opposite(to)] && (await clearsUp(root, entry.path, found, leaving)))
        : isSame(found, entry.before) || isSame(found, entry.after);
    if (!isKnown) edited.push(entry.path);
  }
  return edited;
}

/**
 * Brings the files to one side of the journal, each by one rename. It can be run again after a crash.
 * Returns the paths that it left alone because the user has edited them.
 */
export async function writeSide(journal: Journal, side: Side): Promise<string[]> {
  const { root, entries } = journal;
  const left: string[] = [];
  const removalsFirst = [...entries.filter((entry) => !entry[side]), ...entries.filter((entry) => entry[side])];
  for (const entry of removalsFirst) {
    if (!(await writeEntry(root, entry, side))) left.push(entry.path);
  }
  return left;
}

async function writeEntry(root: string, entry: JournalEntry, side: Side): Promise<boolean> {
  const [path, wanted] = [join(root, entry.path), entry[side]];
  let found = await stateOf(root, entry.path);
  if (found === "blocked") return !wanted;
  await rm(temporaryBeside(path), { force: true });
  if (found === "folder") {
    if (!wanted || (await readdir(path)).length > 0) return !wanted;
    await rmdir(path);
    found = undefined;
  }
  if (!isSame(found, wanted) && !isSame(found, entry[opposite(side)])) return false;
  if (!wanted) await remove(root, entry.path);
  else if (!isSame(found, wanted)) await replace(path, wanted);
  return true;
}

async function replace(path: string, { kind, bytes, permissions }: FileState): Promise<void> {
  const [temporary, content] = [temporaryBeside(path), Buffer.from(bytes, "base64")];
  await mkdir(dirname(path), { recursive: true });
  if (kind === "link") {
    await symlink(content, temporary);
  } else {
    await using file = await open(temporary, "wx", 0o600);
    await file.writeFile(content);
    await file.chmod(permissions);
    await file.sync();
  }
  await rename(temporary, path);
}

/** Folders that it leaves empty go too, as with git. */
async function remove(root: string, path: string): Promise<void> {
  await rm(join(root, path), { force: true });
  for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
    const inside = await readdir(join(root, folder)).catch(ifMissing);
    if (inside && inside.length > 0) return;
    if (inside) await rmdir(join(root, folder));
  }
}
