// Whether a run's patch is in its checkout now. A person may have committed it, or taken it out, since the run ended.
import { ifUserError } from "../../core/errors.js";
import type { Presence } from "../../core/review.js";
import type { Run } from "../../core/run.js";
import { ifRefused } from "../../git/git.js";
import type { App } from "../app.js";
import { attemptOf, findRun } from "../runs/runs.js";
import { currentTrees, openTrees, treeOfBase } from "../runs/workspace.js";

async function presenceOf(app: App, { spec }: Run, diff: Buffer): Promise<Presence> {
  await using trees = await openTrees(app, spec.repository);
  const base = await treeOfBase(app, trees, spec.base);
  const patched = await trees.apply(base, diff).catch(ifRefused);
  if (!patched) return "absent";
  const [changes, { committed, working }] = await Promise.all([trees.changes(base, patched), currentTrees(trees)]);
  const holds = async (tree: string) => {
    const differing = new Set((await trees.changes(patched, tree)).map(({ path }) => path));
    if (!changes.some(({ path }) => differing.has(path))) return true;
    // Its files were edited further. Repeated code can let a diff apply in both directions, which shows nothing.
    const applies = (flags: string[]) => trees.apply(tree, diff, flags).catch(ifRefused);
    return Boolean(await applies(["--reverse"])) && !(await applies([]));
  };
  if (await holds(committed)) return "committed";
  return (await holds(working)) ? "uncommitted" : "absent";
}

export async function getPresence(app: App, name: string, number?: number) {
  const stored = await findRun(app, name);
  const attempt = attemptOf(stored, number);
  const diff = await app.store.blobs.get(attempt.patch_sha256);
  const presence = (await presenceOf(app, stored.run, diff).catch(ifUserError)) ?? "unknown";
  return { run_id: stored.run.id, attempt: attempt.number, presence };
}
