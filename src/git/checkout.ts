// The user's repository. Everything here only reads it.
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { ifMissing, UserError } from "../core/errors.js";
import { firstLine } from "../core/text.js";
import { fields, GitError, git, gitText, ifRefused } from "./git.js";

export interface Checkout {
  root: string;
  objects: string;
  index: string;
  objectFormat: string;
}

export async function openCheckout(folder: string): Promise<Checkout> {
  const cwd = resolve(folder);
  if (!(await stat(cwd).catch(ifMissing))?.isDirectory()) {
    throw new UserError("not-a-repository", `${cwd} is not a folder.`, "Name a git checkout with -C DIR.");
  }
  const query = ["--show-toplevel", "--git-path", "objects", "--git-path", "index", "--show-object-format"];
  const answer = await gitText(["rev-parse", ...query], { cwd }).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    const cause = /not a git repository/.test(error.stderr) ? "is not in a git repository." : firstLine(error.stderr);
    throw new UserError(
      "not-a-repository",
      `${cwd} ${cause}`,
      "Run this inside a git checkout, or name one with -C DIR.",
    );
  });
  const [root = "", objects = "", index = "", objectFormat = ""] = answer.split("\n");
  return { root, objects: resolve(cwd, objects), index: resolve(cwd, index), objectFormat };
}

function findCommit({ root }: Checkout, revision: string): Promise<string | undefined> {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  return gitText(args, { cwd: root }).catch(ifRefused);
}

export async function resolveCommit(checkout: Checkout, revision: string): Promise<string> {
  const commit = await findCommit(checkout, revision);
  if (commit) return commit;
  if (revision === "HEAD") {
    throw new UserError(
      "no-commits",
      `${checkout.root} has no commits yet.`,
      "Commit the code first: a patch needs a base.",
    );
  }
  const hint = "Name a commit, a branch or a range A..B. A patch file goes after --patch.";
  throw new UserError("unknown-revision", `"${revision}" is not a commit in ${checkout.root}.`, hint);
}

/** The first parent of `commit`, which the user called `name`. */
export async function parentOf(checkout: Checkout, commit: string, name: string): Promise<string> {
  const parent = await findCommit(checkout, `${commit}^`);
  if (parent) return parent;
  const hint = "In a shallow clone, run `git fetch --unshallow`.";
  throw new UserError("no-base", `"${name}" has no earlier commit to compare with.`, hint);
}

export async function mergeBase({ root }: Checkout, first: string, second: string): Promise<string> {
  const found = await gitText(["merge-base", first, second], { cwd: root }).catch(ifRefused);
  if (found) return found;
  throw new UserError(
    "no-base",
    "The two branches have no commit in common.",
    "In a shallow clone, run `git fetch --unshallow`.",
  );
}

/** How many commits `other` has that `commit` lacks. */
export async function commitsBehind({ root }: Checkout, commit: string, other: string): Promise<number> {
  return Number(await gitText(["rev-list", "--count", `${commit}..${other}`], { cwd: root }));
}

/** Of these paths, or of all, those that differ from HEAD. An untracked folder counts as one. */
export async function uncommittedPaths({ root }: Checkout, paths: readonly string[]): Promise<string[]> {
  const status = [
    "-c",
    "core.fsmonitor=false",
    "status",
    "--porcelain",
    "--no-renames",
    "-unormal",
    "-z",
    "--",
    ...paths,
  ];
  return fields(await git(status, { cwd: root })).map((line) => line.slice(3));
}

/** Changes when the user switches to another branch or stashes, and not when they commit on a branch. */
export async function branchAndStash(cwd: string): Promise<string> {
  const ask = (...args: string[]) => gitText(args, { cwd }).catch(ifRefused);
  const head = (await ask("symbolic-ref", "--quiet", "HEAD")) ?? (await ask("rev-parse", "HEAD"));
  return [head, await ask("rev-parse", "--verify", "--quiet", "refs/stash")].join(" ");
}
