// Real commits as patches of one base, like pull requests to one branch, so that one baseline serves them all.
import { execFileSync } from "node:child_process";
import { proofOptions } from "../../dist/app/proofs/requests.js";
import { openTrees, proofContextOf } from "../../dist/app/runs/workspace.js";
import { changedFiles } from "../../dist/patch/changed-files.js";
import { studyPatch } from "../../dist/proof/detect.js";
import { changedCodeOf } from "../../dist/proof/observe.js";
import { isDocument } from "../../dist/proof/selection/import-graph.js";

/** Undefined if it does not apply. A document is taken whole, since nearly every change of a changelog conflicts. */
async function picked(trees, base, commit) {
  const [before, after] = await Promise.all([`${commit}^`, commit].map((each) => trees.treeOf(each)));
  const documents = (await changedFiles(trees, before, after)).filter(({ path }) => isDocument(path));
  const withDocuments = (tree) =>
    trees.withEntries(
      tree,
      documents.map((file) => [file.path, file.after]),
    );
  const rest = await trees.diff(await withDocuments(before), after);
  return trees.apply(base, rest).then(withDocuments, () => undefined);
}

/** The commits that apply to the base's tree, and that change source code and no configuration. */
async function* patchesOf(context, base, commits) {
  const { trees } = context;
  for (const commit of commits) {
    const patched = await picked(trees, base, commit);
    if (!patched) continue;
    const patch = await studyPatch(context, base, patched);
    const code = await changedCodeOf(patch);
    if (code.length > 0 && !patch.files.some(({ role }) => role === "configuration")) yield { commit, patch, code };
  }
}

/** A clone's base, and as `patches` the commits from there to its HEAD, oldest first. Dispose of `context.trees`. */
export async function openHistory(app, folder, revision) {
  const git = (...args) => execFileSync("git", args, { cwd: folder, encoding: "utf8" }).trim();
  const base = git("rev-parse", revision);
  const commits = git("rev-list", "--reverse", "--no-merges", "--min-parents=1", `${base}..HEAD`).split("\n");
  const trees = await openTrees(app);
  const tree = await trees.treeOf(base);
  trees.setBase(base);
  const context = await proofContextOf(app, trees, { base: { commit: base }, proof: proofOptions() });
  return { base, tree, context, patches: patchesOf(context, tree, commits) };
}
