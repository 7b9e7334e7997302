import { mkdir, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { together } from "../core/collections.js";
import { ifMissing, UserError } from "../core/errors.js";
import { openCheckout } from "./checkout.js";
import { git, ifRefused } from "./git.js";
import { MODE, PRISTINE, Trees } from "./trees.js";

const FIXED_AUTHOR = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "RepoPilot"],
    [`GIT_${role}_EMAIL`, "repopilot@localhost"],
    [`GIT_${role}_DATE`, "2020-01-01T00:00:00Z"],
  ]),
);

/**
 * Writes a tree into a new folder, with its submodules and a `.git` of one commit and no history.
 * Once sandboxed code has had the folder, git must never be run on that `.git` outside the sandbox.
 */
export async function writeCopy(trees: Trees, tree: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  const init = [
    "init",
    "--quiet",
    "--template=",
    "--initial-branch=main",
    `--object-format=${trees.checkout.objectFormat}`,
  ];
  await git(init, { cwd: folder, env: PRISTINE });
  await together([writeFiles(trees, tree, folder, join(folder, ".git/index")), writeCommit(trees, tree, folder)]);
}

async function writeCommit(trees: Trees, tree: string, folder: string): Promise<void> {
  const commit = await trees.gitText(["commit-tree", "-m", "Copy", tree], { env: FIXED_AUTHOR });
  const pack = [
    "pack-objects",
    "--quiet",
    "--revs",
    "--window=0",
    "--compression=1",
    join(folder, ".git/objects/pack/pack"),
  ];
  await trees.git(pack, { input: `${commit}\n` });
  await writeFile(join(folder, ".git/refs/heads/main"), `${commit}\n`);
}

async function writeFiles(trees: Trees, tree: string, folder: string, index: string): Promise<void> {
  const env = { GIT_INDEX_FILE: index, GIT_WORK_TREE: folder };
  await trees.git(["read-tree", "--reset", "-u", tree], { cwd: folder, env });
  for (const [path, { mode, oid }] of await trees.list(tree)) {
    if (mode === MODE.submodule) await writeSubmodule(trees, path, oid, join(folder, path));
  }
}

/** A submodule that the user has not checked out stays empty, as it is for them. */
async function writeSubmodule(trees: Trees, path: string, commit: string, folder: string): Promise<void> {
  const source = join(trees.checkout.root, path);
  if (!(await realpath(join(source, ".git")).catch(ifMissing))) return;
  await using inner = await Trees.open(await openCheckout(source), trees.folder);
  const tree = await inner.treeOf(commit).catch(ifRefused);
  if (!tree) {
    const hint = `Run \`git -C ${path} fetch\`.`;
    throw new UserError("submodule-missing", `The submodule ${path} lacks the commit ${commit}.`, hint);
  }
  await writeFiles(inner, tree, folder, inner.newIndexPath());
}
