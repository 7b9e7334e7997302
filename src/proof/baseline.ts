import type { Suite, Trace } from "../core/evidence.js";
import { hashJson } from "../core/hash.js";
import { VERSION } from "../core/package.js";
import type { Store } from "../store/store.js";
import { endsPlainly, gapIn } from "./gaps.js";
import { lookupIn, selectionOf, type TestName } from "./outcomes.js";
import { type PreparedProject, runSuite, type SuiteOptions } from "./run-suite.js";
import type { KnownBase } from "./selection/reach.js";
import { withStableIds } from "./stable-ids.js";

const TOPIC = "baseline";
const MAP_TOPIC = "test-map";

/** No commit is part of it, so that what was shown of a patched tree holds for the commit that it becomes. */
export function suiteKey({ project, environment, sandbox, limits, scope }: PreparedProject, tree: string): string {
  const steps = project.plan.steps.map(({ folder, command, kind }) => [folder, command, kind]);
  return hashJson([VERSION, tree, environment.keyWithoutHistory, project.folder, steps, sandbox.name, limits, scope]);
}

export const whole = (prepared: PreparedProject) => ({ ...prepared, scope: undefined });

/** Only a complete one is cached, and with its IDs as the runner gave them. */
export async function cacheBaseline(prepared: PreparedProject, store: Store, suite: Suite): Promise<void> {
  if (!gapIn(suite, TOPIC)) await store.keep(TOPIC, suiteKey(prepared, suite.tree), suite);
}

export function keepMap(prepared: PreparedProject, store: Store, tree: string, traces: Trace[]): Promise<void> {
  return store.keep(MAP_TOPIC, suiteKey(prepared, tree), traces);
}

async function runAndCache(
  prepared: PreparedProject,
  store: Store,
  tree: string,
  options?: SuiteOptions,
): Promise<Suite> {
  const { traces, ...found } = await runSuite({ ...prepared, unstableIds: [] }, tree, undefined, options);
  const suite: Suite = traces ? { ...found, is_traced: true } : found;
  // Tracing must not be what makes a runner end badly.
  const isOdd = !endsPlainly(suite);
  if (options?.trace && !suite.limit) {
    await keepMap(prepared, store, tree, isOdd ? [] : (traces ?? []));
    if (isOdd && (traces || !suite.complete)) return runAndCache(prepared, store, tree, { ...options, trace: false });
  }
  await cacheBaseline(prepared, store, suite);
  return withStableIds(suite, prepared.unstableIds ?? []);
}

/** What the store has of the base's whole suite. Nothing runs. */
export async function knownBase(prepared: PreparedProject, store: Store, tree: string): Promise<KnownBase> {
  const key = suiteKey(whole(prepared), tree);
  const [suite, traces] = await Promise.all([store.kept<Suite>(TOPIC, key), store.kept<Trace[]>(MAP_TOPIC, key)]);
  return { suite, traces: (suite && traces) ?? [], isMapped: Boolean(suite && traces) };
}

/** Runs the base's whole suite, and keeps the map from its tests to its code. */
export function mapBaseline(prepared: PreparedProject, store: Store, tree: string): Promise<Suite> {
  return runAndCache(whole(prepared), store, tree, { trace: true });
}

/** With a scope, it is that much of the base's suite or, if that is cached, the whole. */
export async function cachedBaseline(
  prepared: PreparedProject,
  store: Store,
  tree: string,
): Promise<Suite | undefined> {
  const kept = (each: PreparedProject) => store.kept<Suite>(TOPIC, suiteKey(each, tree));
  return (await kept(whole(prepared))) ?? (prepared.scope && kept(prepared));
}

export function newBaseline(prepared: PreparedProject, store: Store, tree: string): Promise<Suite> {
  return prepared.scope ? runAndCache(prepared, store, tree) : mapBaseline(prepared, store, tree);
}

/** The base's own suite. */
export async function baselineOf(prepared: PreparedProject, store: Store, tree: string): Promise<Suite> {
  return (await cachedBaseline(prepared, store, tree)) ?? newBaseline(prepared, store, tree);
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
  const selection = selectionOf(excused);
  const { files } = selection;
  const isWhole = unloaded.some(({ file }) => !files.includes(file) || file === prepared.project.folder);
  if (!isWhole && failsIn(await runSuite(prepared, baseline.tree, unloaded.length > 0 ? { files } : selection)))
    return undefined;
  const fresh = await runAndCache(prepared, store, baseline.tree);
  return failsIn(fresh) ? undefined : fresh;
}
