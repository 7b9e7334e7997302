import { constants, existsSync } from "node:fs";
import { chmod, copyFile, mkdir, readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { together } from "../core/collections.js";
import { ifMissing, UserError } from "../core/errors.js";
import { openCheckout } from "./checkout.js";
import { writeHistory, writeLoneCommit } from "./copy-history.js";
import { fields, git, ifRefused } from "./git.js";
import { isRegular, MODE, PRISTINE, Trees } from "./trees.js";

const LONGEST_POINTER = 1024;

/**
 * Writes a tree into a new folder, with its submodules, its large files and a `.git` with the base's history.
 * `keepsPointers` is for a copy that will be read back, where a large file would count as a change.
 * `hasHistory` is false for one that leaves files out, since the history would show them.
 * Once sandboxed code has had the folder, git must never be run on that `.git` outside the sandbox.
 */
export async function writeCopy(
  trees: Trees,
  tree: string,
  folder: string,
  { keepsPointers = false, hasHistory = true } = {},
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const init = [
    "init",
    "--quiet",
    "--template=",
    "--initial-branch=main",
    `--object-format=${trees.checkout.objectFormat}`,
  ];
  await git(init, { cwd: folder, env: PRISTINE });
  const [history, gitFolder] = [hasHistory && (await trees.history()), join(folder, ".git")];
  await together([
    writeFiles(trees, tree, folder, join(gitFolder, "index"), keepsPointers),
    history ? writeHistory(trees, history, tree, gitFolder) : writeLoneCommit(trees, tree, gitFolder),
  ]);
}

async function writeFiles(
  trees: Trees,
  tree: string,
  folder: string,
  index: string,
  keepsPointers: boolean,
): Promise<void> {
  const env = { GIT_INDEX_FILE: index, GIT_WORK_TREE: folder };
  await trees.git(["read-tree", "--reset", "-u", tree], { cwd: folder, env });
  const listing = await trees.list(tree);
  if (!keepsPointers && existsSync(largeFilesOf(trees))) {
    const paths = fields(await trees.git(["ls-files", "-z", ":(attr:filter=lfs)"], { cwd: folder, env }));
    for (const path of paths.filter((each) => isRegular(listing.get(each))))
      await fillPointer(trees, join(folder, path));
  }
  for (const [path, { mode, oid }] of listing) {
    if (mode === MODE.submodule) await writeSubmodule(trees, path, oid, join(folder, path), keepsPointers);
  }
}

const largeFilesOf = ({ checkout }: Trees) => join(checkout.objects, "../lfs/objects");

/** Git LFS itself is not run. A file that the user has not fetched stays a pointer, as it is for them. */
async function fillPointer(trees: Trees, path: string): Promise<void> {
  const { size, mode } = await stat(path);
  const oid =
    size < LONGEST_POINTER &&
    /^version https:.*\n(?:.*\n)*?oid sha256:([0-9a-f]{64})$/m.exec(await readFile(path, "latin1"))?.[1];
  const stored = oid && join(largeFilesOf(trees), oid.slice(0, 2), oid.slice(2, 4), oid);
  if (!stored || !existsSync(stored)) return;
  await copyFile(stored, path, constants.COPYFILE_FICLONE);
  await chmod(path, mode);
}

/** A submodule that the user has not checked out stays empty, as it is for them. */
async function writeSubmodule(
  trees: Trees,
  path: string,
  commit: string,
  folder: string,
  keepsPointers: boolean,
): Promise<void> {
  const source = join(trees.checkout.root, path);
  if (!(await realpath(join(source, ".git")).catch(ifMissing))) return;
  await using inner = await Trees.open(await openCheckout(source), trees.folder, trees);
  const tree = await inner.treeOf(commit).catch(ifRefused);
  if (!tree) {
    const hint = `Run \`git -C ${path} fetch\`.`;
    throw new UserError("submodule-missing", `The submodule ${path} lacks the commit ${commit}.`, hint);
  }
  await writeFiles(inner, tree, folder, inner.newIndexPath(), keepsPointers);
}
