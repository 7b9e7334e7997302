import { join } from "node:path";
import { once } from "../../core/collections.js";
import { UserError } from "../../core/errors.js";
import type { Base, Run, RunSpec } from "../../core/run.js";
import { datesOf } from "../../environments/dates.js";
import { openCheckout, resolveCommit } from "../../git/checkout.js";
import { ifRefused } from "../../git/git.js";
import { Trees } from "../../git/trees.js";
import { snapshotWorkingTree } from "../../git/working-tree.js";
import type { ProofContext } from "../../proof/prepare.js";
import type { Workspace } from "../../run/step.js";
import { openSandbox } from "../../sandbox/sandboxes.js";
import type { App } from "../app.js";

export async function openTrees(app: App, folder = app.folder): Promise<Trees> {
  return Trees.open(await openCheckout(folder), app.temporaryRoot, {
    cacheFolder: join(app.home, "git"),
    signal: app.signal,
  });
}

/** HEAD, and the files as they are now. */
export async function currentTrees(trees: Trees): Promise<{ commit: string; committed: string; working: string }> {
  const commit = await resolveCommit(trees.checkout, "HEAD");
  const [committed, working] = await Promise.all([trees.treeOf(commit), snapshotWorkingTree(trees)]);
  return { commit, committed, working };
}

export async function treeOfBase({ store }: App, trees: Trees, base: Base): Promise<string> {
  const { commit, uncommitted_sha256, pack_sha256 } = base;
  if (pack_sha256) await trees.git(["unpack-objects", "-q"], { input: await store.blobs.get(pack_sha256) });
  const tree = await trees.treeOf(commit).catch(ifRefused);
  if (!tree)
    throw new UserError(
      "base-missing",
      `${trees.checkout.root} no longer has the commit ${commit}.`,
      "Fetch it, or start a new run.",
    );
  return uncommitted_sha256 ? trees.apply(tree, await store.blobs.get(uncommitted_sha256)) : tree;
}

/** Its base is the empty tree, so the job's folder need not be a repository. */
async function openFakeWorkspace(app: App, root: string, signal: AbortSignal): Promise<Workspace> {
  const { store, progress, temporaryRoot } = app;
  const { fakeAgent, fakeRetriever } = await import("../../run/fake.js");
  const trees = await Trees.open({ root, objects: temporaryRoot, index: "", objectFormat: "sha1" }, temporaryRoot);
  return {
    store,
    trees,
    base: await trees.gitText(["mktree"]),
    progress,
    signal,
    proofContext: () => Promise.reject(new Error("A fake run runs no code.")),
    retriever: async () => fakeRetriever,
    implementer: async () => fakeAgent,
    critic: async () => fakeAgent,
    [Symbol.asyncDispose]: () => trees[Symbol.asyncDispose](),
  };
}

export async function proofContextOf(
  { store, progress, signal, home, env }: App,
  trees: Trees,
  { base, proof }: Pick<RunSpec, "base" | "proof">,
): Promise<ProofContext> {
  return {
    cacheFolder: join(home, "environments"),
    userEnv: env,
    store,
    trees,
    progress,
    signal,
    options: proof,
    baseDates: once(() => datesOf(trees, base.commit)),
    sandbox: await openSandbox(proof.sandbox),
  };
}

export async function openWorkspace(app: App, { spec }: Run, signal = app.signal): Promise<Workspace> {
  if (spec.fake) return openFakeWorkspace(app, spec.repository, signal);
  const { store, progress } = app;
  const trees = await openTrees(app, spec.repository);
  const base = await treeOfBase(app, trees, spec.base);
  trees.setBase(spec.base.commit);
  return {
    store,
    trees,
    base,
    progress,
    signal,
    proofContext: once(() => proofContextOf({ ...app, signal }, trees, spec)),
    retriever: once(async () =>
      (await import("../search/search.js")).openRetriever({ ...app, signal }, trees, base, spec),
    ),
    implementer: async (implementer) =>
      (await import("../agents/open.js")).openImplementer(app, { ...spec, implementer }),
    critic: async (choice) => (await import("../agents/open.js")).openCritic(app, choice, spec),
    [Symbol.asyncDispose]: () => trees[Symbol.asyncDispose](),
  };
}
