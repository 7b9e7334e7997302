// Between the user's files and trees. These use the user's own settings, so line ends and filters work as in their git.
import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ifMissing, UserError } from "../core/errors.js";
import { fields, type GitOptions, git, gitText, ifRefused } from "./git.js";
import { type Entry, MODE, type Trees } from "./trees.js";

/** The user's repository, with new objects going to the throwaway one. */
function inCheckout(trees: Trees, env: NodeJS.ProcessEnv = {}): GitOptions {
  return { cwd: trees.checkout.root, env: { GIT_OBJECT_DIRECTORY: trees.objects, ...env } };
}

async function isSparse(trees: Trees): Promise<boolean> {
  if (!existsSync(join(trees.checkout.index, "../info/sparse-checkout"))) return false;
  return (await gitText(["config", "--bool", "--default=false", "core.sparseCheckout"], inCheckout(trees))) === "true";
}

/** Those of these paths that a sparse checkout leaves out. */
export async function sparseOmissions(trees: Trees, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0 || !(await isSparse(trees))) return [];
  const tagged = new Set(fields(await git(["ls-files", "-z", "-t"], inCheckout(trees))));
  return paths.filter((path) => tagged.has(`S ${path}`));
}

/** The tree that `git add --all` would stage. The user's index is not touched. */
export async function snapshotWorkingTree(trees: Trees): Promise<string> {
  const index = trees.newIndexPath();
  // Git compares file times with the index's own to notice an edit made in the same moment.
  await cp(trees.checkout.index, index, { preserveTimestamps: true }).catch(ifMissing);
  const options = inCheckout(trees, { GIT_INDEX_FILE: index });
  const quiet = ["splitIndex", "fsmonitor", "safecrlf"].flatMap((name) => ["-c", `core.${name}=false`]);
  const settings = [...quiet, "-c", "core.hooksPath=/dev/null"];
  // Without it, git passes over an edit outside a sparse checkout's folders.
  const sparse = (await isSparse(trees)) ? ["--sparse"] : [];
  await git([...settings, "add", "--all", ...sparse], options);
  // A partial clone would fetch what it lacks, one file at a time.
  return gitText([...settings, "write-tree", "--missing-ok"], options);
}

/** The tree that a commit would have. In a hook of `git commit -a`, git names an index of its own. */
export async function snapshotIndex(trees: Trees, { GIT_INDEX_FILE }: NodeJS.ProcessEnv): Promise<string> {
  const index = trees.newIndexPath();
  await cp(resolve(trees.checkout.root, GIT_INDEX_FILE ?? trees.checkout.index), index).catch(ifMissing);
  const options = inCheckout(trees, { GIT_INDEX_FILE: index });
  const settings = ["-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"];
  const tree = await gitText([...settings, "write-tree", "--missing-ok"], options).catch(ifRefused);
  if (tree) return tree;
  throw new UserError(
    "merge-conflict",
    "The index has conflicts that are not resolved.",
    "Resolve them, and stage the files.",
  );
}

/** The ID that these bytes would get if they were added at this path. */
export function workingOid(trees: Trees, path: string, input: Uint8Array): Promise<string> {
  return gitText(["-c", "core.safecrlf=false", "hash-object", "--stdin", `--path=${path}`], {
    ...inCheckout(trees),
    input,
  });
}

/** The bytes that a checkout of this entry would write. */
export function workingBytes(trees: Trees, path: string, { mode, oid }: Entry): Promise<Buffer> {
  const form = mode === MODE.link ? ["blob"] : ["--filters", `--path=${path}`];
  return git(["cat-file", ...form, oid], inCheckout(trees));
}
