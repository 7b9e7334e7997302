// The old and new bytes of every file that an apply touches. It is stored before anything is written.
import { hostname } from "node:os";
import { unique } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import { listed } from "../core/text.js";
import { branchAndStash } from "../git/checkout.js";
import { type Change, type Entry, MODE, type Trees } from "../git/trees.js";
import { sparseOmissions, workingBytes, workingOid } from "../git/working-tree.js";
import { type FileState, type FolderState, foldersAround, obstaclesAt, stateOf } from "./disk.js";

/** A side that is left out does not exist. */
export interface JournalEntry {
  path: string;
  before?: FileState;
  after?: FileState;
}

/** The journals of earlier versions lack the optional fields. */
export interface Journal {
  host: string;
  root: string;
  entries: JournalEntry[];
  /** The folders around the entries as they were before, each after its parent. */
  folders?: FolderState[];
  branch_and_stash?: string;
}

export type Side = "before" | "after";

const EXECUTE = 0o111;

const withLf = (bytes: Buffer) => bytes.toString("latin1").replaceAll("\r\n", "\n");

/** "filtered" is a file that git takes for unchanged, only because a clean filter drops some of it. */
async function compare(
  trees: Trees,
  path: string,
  state: FileState | undefined,
  entry: Entry | undefined,
): Promise<"same" | "edited" | "filtered" | "in-the-way"> {
  if (!entry) return state ? "in-the-way" : "same";
  if (!state || (state.kind === "link") !== (entry.mode === MODE.link)) return "edited";
  const [bytes, checkedOut] = [Buffer.from(state.bytes, "base64"), await workingBytes(trees, path, entry)];
  if (bytes.equals(checkedOut)) return "same";
  if ((await workingOid(trees, path, bytes)) !== entry.oid) return "edited";
  const known = [checkedOut, ...(await trees.readBlobs([entry.oid]))];
  return known.some((each) => withLf(each) === withLf(bytes)) ? "same" : "filtered";
}

async function stateAfter(
  trees: Trees,
  { path, before, after }: Change,
  now: FileState | undefined,
): Promise<FileState | undefined> {
  if (!after) return undefined;
  const [bytes, owner] = [(await workingBytes(trees, path, after)).toString("base64"), now?.owner];
  if (after.mode === MODE.link) return { kind: "link", bytes, permissions: 0, owner };
  const old = now?.kind === "file" ? now.permissions : 0o666 & ~process.umask();
  const withMode = after.mode === MODE.executable ? old | ((old >> 2) & EXECUTE) : old & ~EXECUTE;
  return { kind: "file", bytes, permissions: before?.mode === after.mode ? old : withMode, owner };
}

function refuse(code: string, paths: readonly string[], cause: (names: string) => string, hint: string): void {
  if (paths.length > 0) throw new UserError(code, `Nothing was applied: ${cause(listed(unique(paths)))}.`, hint);
}

/** Throws a `UserError` unless every file is, on disk, as the patch's base has it. */
export async function planJournal(trees: Trees, changes: readonly Change[]): Promise<Journal> {
  const { root } = trees.checkout;
  refuse(
    "submodule-change",
    changes.filter(({ before, after }) => [before?.mode, after?.mode].includes(MODE.submodule)).map(({ path }) => path),
    (names) => `the patch moves the submodule ${names}`,
    "Use `repopilot diff | git apply --index`, then `git submodule update`.",
  );
  const leaving = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const entries: JournalEntry[] = [];
  const folders = new Map<string, FolderState>();
  const paths: Record<Awaited<ReturnType<typeof compare>>, string[]> = {
    same: [],
    edited: [],
    filtered: [],
    "in-the-way": [],
  };
  for (const change of changes) {
    const { path } = change;
    const found = await stateOf(root, path);
    const before = typeof found === "string" ? undefined : found;
    if (typeof found === "string")
      paths["in-the-way"] = paths["in-the-way"].concat(await obstaclesAt(root, path, found, leaving));
    paths[await compare(trees, path, before, change.before)].push(path);
    entries.push({ path, before, after: await stateAfter(trees, change, before) });
    for (const folder of await foldersAround(root, path)) folders.set(folder.path, folder);
  }
  refuse(
    "outside-sparse-checkout",
    await sparseOmissions(trees, paths.edited),
    (names) => `this sparse checkout leaves out ${names}`,
    "Add the folder with `git sparse-checkout add`.",
  );
  refuse(
    "edited-since-base",
    paths.edited,
    (names) => `${names} changed after the patch's base`,
    "If the patch is not there already, put those edits aside, or make the patch again on top of them.",
  );
  refuse(
    "edited-since-base",
    paths["in-the-way"],
    (names) => `the patch adds files in the place of your ${names}`,
    "If the patch is not there already, move that away. `git status --ignored` also shows ignored files.",
  );
  refuse(
    "hidden-by-filter",
    paths.filtered,
    (names) => `a git clean filter hides some of ${names} from git, and that would be lost`,
    "Keep a copy, remove the file and check it out again. Then apply the patch, and put your part back.",
  );
  const branch_and_stash = await branchAndStash(root);
  return { host: hostname(), root, entries, folders: [...folders.values()], branch_and_stash };
}
