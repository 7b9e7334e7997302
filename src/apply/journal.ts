// The old and new bytes of every file that an apply touches. It is stored before anything is written.
import { lstat, readdir, readFile, readlink } from "node:fs/promises";
import { hostname } from "node:os";
import { join, posix } from "node:path";
import { ifMissing, UserError } from "../core/errors.js";
import { listed } from "../core/text.js";
import { type Change, type Entry, MODE, type Trees } from "../git/trees.js";
import { workingBytes, workingOid } from "../git/working-tree.js";

export interface FileState {
  kind: "file" | "link";
  /** The content, or a link's target, in base64. */
  bytes: string;
  permissions: number;
}

/** A side that is left out does not exist. */
export interface JournalEntry {
  path: string;
  before?: FileState;
  after?: FileState;
}

export interface Journal {
  host: string;
  root: string;
  entries: JournalEntry[];
}

const EXECUTE = 0o111;

/** What is at a path: a file or link, nothing, a folder, or something that must not be written through. */
export async function stateOf(root: string, path: string): Promise<FileState | undefined | "folder" | "blocked"> {
  const parent = posix.dirname(path);
  const above = parent === "." ? "folder" : await kindOf(root, parent);
  if (above !== "folder") return above && "blocked";
  const stats = await lstat(join(root, path)).catch(ifMissing);
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) {
    return { kind: "link", bytes: (await readlink(join(root, path), "buffer")).toString("base64"), permissions: 0 };
  }
  if (!stats.isFile()) return stats.isDirectory() ? "folder" : "blocked";
  return { kind: "file", bytes: await readFile(join(root, path), "base64"), permissions: stats.mode & 0o7777 };
}

async function kindOf(root: string, folder: string): Promise<"folder" | "blocked" | undefined> {
  let path = root;
  for (const segment of folder.split("/")) {
    path = join(path, segment);
    const stats = await lstat(path).catch(ifMissing);
    if (!stats?.isDirectory()) return stats && "blocked";
  }
  return "folder";
}

export function isSame(a: FileState | undefined, b: FileState | undefined): boolean {
  const isExecutable = (state?: FileState) => ((state?.permissions ?? 0) & 0o100) !== 0;
  return a?.kind === b?.kind && a?.bytes === b?.bytes && isExecutable(a) === isExecutable(b);
}

/** Whether a path is free once the `leaving` paths are gone: a file makes way for a folder, or the other way round. */
export async function clearsUp(
  root: string,
  path: string,
  found: "folder" | "blocked",
  leaving: ReadonlySet<string>,
): Promise<boolean> {
  if (found === "blocked")
    return path.split("/").some((_, depth, parts) => leaving.has(parts.slice(0, depth).join("/")));
  const inside = await readdir(join(root, path), { recursive: true, withFileTypes: true });
  return inside.every(
    (entry) => entry.isDirectory() || leaving.has(posix.relative(root, join(entry.parentPath, entry.name))),
  );
}

async function holds(
  trees: Trees,
  path: string,
  state: FileState | undefined,
  entry: Entry | undefined,
): Promise<boolean> {
  if (!state || !entry) return !state && !entry;
  if ((state.kind === "link") !== (entry.mode === MODE.link)) return false;
  const bytes = Buffer.from(state.bytes, "base64");
  return bytes.equals(await workingBytes(trees, path, entry)) || (await workingOid(trees, path, bytes)) === entry.oid;
}

async function stateAfter(
  trees: Trees,
  { path, before, after }: Change,
  now: FileState | undefined,
): Promise<FileState | undefined> {
  if (!after) return undefined;
  const bytes = (await workingBytes(trees, path, after)).toString("base64");
  if (after.mode === MODE.link) return { kind: "link", bytes, permissions: 0 };
  const old = now?.kind === "file" ? now.permissions : 0o666 & ~process.umask();
  const withMode = after.mode === MODE.executable ? old | ((old >> 2) & EXECUTE) : old & ~EXECUTE;
  return { kind: "file", bytes, permissions: before?.mode === after.mode ? old : withMode };
}

/** Throws a `UserError` unless every file is, on disk, as the patch's base has it. */
export async function planJournal(trees: Trees, changes: readonly Change[]): Promise<Journal> {
  const { root } = trees.checkout;
  const submodule = changes.find(
    ({ before, after }) => before?.mode === MODE.submodule || after?.mode === MODE.submodule,
  );
  if (submodule) {
    const hint = "Use `repopilot diff | git apply --index`, then `git submodule update`.";
    throw new UserError(
      "submodule-change",
      `Nothing was applied: the patch moves the submodule ${submodule.path}.`,
      hint,
    );
  }
  const leaving = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const entries: JournalEntry[] = [];
  const edited: string[] = [];
  for (const change of changes) {
    const found = await stateOf(root, change.path);
    const before = typeof found === "string" ? undefined : found;
    const isClear = typeof found !== "string" || (await clearsUp(root, change.path, found, leaving));
    if (!isClear || !(await holds(trees, change.path, before, change.before))) edited.push(change.path);
    else entries.push({ path: change.path, before, after: await stateAfter(trees, change, before) });
  }
  if (edited.length === 0) return { host: hostname(), root, entries };
  const hint = "If the patch is not there already, put those edits aside, or make the patch again on top of them.";
  throw new UserError(
    "edited-since-base",
    `Nothing was applied: ${listed(edited)} changed after the patch's base.`,
    hint,
  );
}
