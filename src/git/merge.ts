import { UserError } from "../core/errors.js";
import { listed } from "../core/text.js";
import { GitError } from "./git.js";
import type { Trees } from "./trees.js";

const AUTHOR = ["-c", "user.name=RepoPilot", "-c", "user.email=repopilot@example.invalid"];

/** The tree that merging would give. It is made from trees, so one side may be uncommitted. */
export async function mergedTree(trees: Trees, ancestor: string, sides: readonly [string, string]): Promise<string> {
  const commit = (tree: string, ...parent: string[]) =>
    trees.gitText([...AUTHOR, "commit-tree", "-m", "Side", ...parent, tree]);
  const start = await commit(ancestor);
  const tips = await Promise.all(sides.map((tree) => commit(tree, "-p", start)));
  return trees
    .gitText(["-c", "core.quotePath=false", "merge-tree", "--write-tree", "--name-only", "--no-messages", ...tips])
    .catch((error) => {
      if (!(error instanceof GitError)) throw error;
      const [, ...paths] = error.stdout.trim().split("\n");
      if (paths.length === 0)
        throw new UserError("old-git", "This git cannot merge without a checkout.", "--merge needs git 2.38 or later.");
      throw new UserError(
        "merge-conflict",
        `The merge has conflicts in ${listed(paths)}.`,
        "Merge or rebase first, or leave out --merge.",
      );
    });
}
