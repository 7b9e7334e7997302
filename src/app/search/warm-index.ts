// Keeps indexes in memory, so that a server's next search costs only what changed.
import { openCheckout } from "../../git/checkout.js";
import { Trees } from "../../git/trees.js";
import { workingState } from "../../git/working-state.js";
import { snapshotWorkingTree } from "../../git/working-tree.js";
import { buildIndex, type CodeIndex } from "../../search/code-index.js";
import type { Indexing } from "../../search/digests.js";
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

export function indexingOf({ store, progress, signal }: App, trees: Trees): Indexing {
  return { trees, entries: new SearchEntries(store), progress, signal };
}

export async function indexOfTree(
  app: App,
  trees: Trees,
  target: { tree: string; head?: string },
  current?: Warm["current"],
): Promise<CodeIndex> {
  const warm = warmByStore.get(app.store) ?? new Map<string, Warm>();
  warmByStore.set(app.store, warm);
  const { root } = trees.checkout;
  await markIndexUsed(app);
  const index = await buildIndex(indexingOf(app, trees), target, warm.get(root)?.index);
  warm.delete(root);
  warm.set(root, { index, current });
  for (const oldest of [...warm.keys()].slice(0, -MAX_CHECKOUTS)) warm.delete(oldest);
  return index;
}

export async function indexOfWorkingTree(app: App, trees: Trees): Promise<CodeIndex> {
  // Taken first: an edit made during the snapshot then shows as a change next time.
  const { head, fingerprint } = await workingState(trees.checkout.root);
  return indexOfTree(app, trees, { tree: await snapshotWorkingTree(trees), head }, { folder: app.folder, fingerprint });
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
