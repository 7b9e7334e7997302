// Keeps indexes in memory, so that a server's next search costs only what changed.
import { openCheckout } from "../../git/checkout.js";
import { Trees } from "../../git/trees.js";
import { workingState } from "../../git/working-state.js";
import { snapshotWorkingTree } from "../../git/working-tree.js";
import { buildIndex, type CodeIndex } from "../../search/code-index.js";
import type { BlobSource, Indexing } from "../../search/gather.js";
import { type Parse, parseFiles, parserOf } from "../../search/parsing.js";
import { SearchEntries } from "../../store/search-entries.js";
import type { Store } from "../../store/store.js";
import type { App } from "../app.js";
import { markIndexUsed } from "../storage/cache.js";

interface Warm {
  index: CodeIndex;
  /** The folder and the state of its files that it was last built for; not set if it is of a pinned tree. */
  current?: { folder: string; fingerprint: string };
}

const MAX_CHECKOUTS = 4;

/** By the checkout's root, the last built last. */
const warmByStore = new WeakMap<Store, Map<string, Warm>>();

export function indexingOf<Source extends BlobSource>(
  { store, progress, signal }: App,
  trees: Source,
): Indexing<Source> {
  return { trees, entries: new SearchEntries(store), progress, signal };
}

export async function indexOfTree(app: App, trees: Trees, target: { tree: string; head?: string }): Promise<CodeIndex> {
  const warm = warmByStore.get(app.store) ?? new Map<string, Warm>();
  warmByStore.set(app.store, warm);
  const { root } = trees.checkout;
  await markIndexUsed(app);
  const index = await buildIndex(indexingOf(app, trees), target, warm.get(root)?.index);
  warm.delete(root);
  warm.set(root, { index });
  for (const oldest of [...warm.keys()].slice(0, -MAX_CHECKOUTS)) warm.delete(oldest);
  return index;
}

export async function indexOfWorkingTree(app: App, trees: Trees): Promise<CodeIndex> {
  // Taken first: an edit made during the snapshot then shows as a change next time.
  const { head, fingerprint } = await workingState(trees.checkout.root);
  const tree = await snapshotWorkingTree(trees);
  const index = await indexOfTree(app, trees, { tree, head });
  // An uncommitted file's blob goes when `trees` does, so it cannot wait until it is needed.
  const changed = head && new Set((await trees.changes(head, tree)).map(({ path }) => path));
  await parseFiles(
    index,
    index.files.filter(({ path }) => !changed || changed.has(path)),
    indexingOf(app, trees),
  );
  warmByStore.get(app.store)?.set(trees.checkout.root, { index, current: { folder: app.folder, fingerprint } });
  return index;
}

/** The checkout in `app.folder` as it is now. */
export async function currentIndex(app: App): Promise<{ root: string; index: CodeIndex }> {
  for (const [root, { index, current }] of warmByStore.get(app.store) ?? []) {
    if (current?.folder !== app.folder) continue;
    // If the checkout is gone, opening it below says so.
    const state = await workingState(root).catch(() => undefined);
    if (state?.fingerprint === current.fingerprint) return { root, index };
    break;
  }
  await using trees = await Trees.open(await openCheckout(app.folder), app.temporaryRoot);
  return { root: trees.checkout.root, index: await indexOfWorkingTree(app, trees) };
}

/** For an index of the checkout in `app.folder`. It starts git only for a file that the store has not parsed. */
export function openParser(app: App, index: CodeIndex): { parse: Parse } & AsyncDisposable {
  let opened: Promise<Trees> | undefined;
  const trees = () => {
    opened ??= openCheckout(app.folder).then((checkout) => Trees.open(checkout, app.temporaryRoot));
    return opened;
  };
  const source: BlobSource = {
    gitText: async (...args) => (await trees()).gitText(...args),
    readBlobs: async (oids) => (await trees()).readBlobs(oids),
  };
  return {
    parse: parserOf(index, indexingOf(app, source)),
    [Symbol.asyncDispose]: async () => (await opened)?.[Symbol.asyncDispose](),
  };
}
