import type { Suite } from "../core/evidence.js";
import { hashJson } from "../core/hash.js";
import { VERSION } from "../core/package.js";
import type { Store } from "../store/store.js";
import { gapIn } from "./gaps.js";
import { lookupIn, selectionOf, type TestName } from "./outcomes.js";
import { type PreparedProject, runSuite } from "./run-suite.js";
import { withStableIds } from "./stable-ids.js";

const TOPIC = "baseline";

function keyOf({ project, environment, sandbox, limits }: PreparedProject, tree: string): string {
  const steps = project.plan.steps.map(({ folder, command, kind }) => [folder, command, kind]);
  return hashJson([VERSION, tree, environment.key, project.folder, steps, sandbox.name, limits]);
}

/** Only a complete one is cached, and with its IDs as the runner gave them. */
async function runAndCache(prepared: PreparedProject, store: Store, tree: string): Promise<Suite> {
  const suite = await runSuite({ ...prepared, unstableIds: [] }, tree);
  if (!gapIn(suite, TOPIC)) await store.notes.set(TOPIC, keyOf(prepared, tree), await store.blobs.putJson(suite));
  return withStableIds(suite, prepared.unstableIds ?? []);
}

/** The base's own suite. */
export async function baselineOf(prepared: PreparedProject, store: Store, tree: string): Promise<Suite> {
  const hash = await store.notes.get<string>(TOPIC, keyOf(prepared, tree));
  const cached = hash && (await store.blobs.find(hash));
  return cached ? JSON.parse(cached.toString()) : runAndCache(prepared, store, tree);
}

/**
 * A failure on the base excuses one with the patch, so it must be seen twice. If one of `excused` does not fail again,
 * the baseline is run anew and returned. `earlier` is a run of them that this proof has already made.
 */
export async function correctedBaseline(
  prepared: PreparedProject,
  store: Store,
  baseline: Suite,
  excused: readonly TestName[],
  earlier?: Suite,
): Promise<Suite | undefined> {
  const failsIn = (suite: Suite) => {
    const lookup = lookupIn(suite);
    return excused.every((test) => lookup(test).outcome === "failed");
  };
  if (excused.length === 0 || (earlier && failsIn(earlier))) return undefined;
  const inBaseline = lookupIn(baseline);
  const unloaded = excused.flatMap((test) => inBaseline(test).loadError ?? []);
  const { files, ids } = selectionOf(excused);
  const isWhole = unloaded.some(({ file }) => !files.includes(file) || file === prepared.project.folder);
  if (!isWhole && failsIn(await runSuite(prepared, baseline.tree, unloaded.length > 0 ? { files } : { files, ids })))
    return undefined;
  const fresh = await runAndCache(prepared, store, baseline.tree);
  return failsIn(fresh) ? undefined : fresh;
}
