import { together } from "../core/collections.js";
import type { Suite, Suites } from "../core/evidence.js";
import type { Progress } from "../core/run.js";
import type { Trees } from "../git/trees.js";
import type { Store } from "../store/store.js";
import { cachedBaseline, newBaseline } from "./baseline.js";
import type { ClassifiedFile } from "./classify.js";
import type { Patch } from "./inspection.js";
import type { PreparedProjects } from "./prepare.js";
import { isCollected } from "./roles.js";
import { type Rounds, roundsAhead } from "./rounds.js";
import { type PreparedProject, runSuite, type SuiteOptions } from "./run-suite.js";
import { narrowed, type Scope } from "./selection/scopes.js";
import { runInShards } from "./shards.js";
import { tellProgress } from "./suite-progress.js";
import type { Expectation } from "./time-limit.js";

/** The tree of each suite. The last two are there when the patch has tests or configuration. */
interface SuiteTrees {
  baseline: string;
  frozen: string;
  proposed?: string;
  control?: string;
}

async function suiteTrees(
  trees: Trees,
  base: string,
  patched: string,
  files: readonly ClassifiedFile[],
): Promise<SuiteTrees> {
  const held = files.filter(({ role }) => role !== "source");
  const grafted = files.flatMap(({ path, grafts }) => (grafts ? [{ path, ...grafts }] : []));
  if (held.length === 0 && grafted.length === 0) return { baseline: base, frozen: patched };
  const compose = async (tree: string, side: "before" | "after", graft: "frozen" | "control") =>
    trees.withFiles(
      await trees.withEntries(
        tree,
        held.map((file) => [file.path, file[side]]),
      ),
      new Map(grafted.map((file) => [file.path, file[graft]])),
    );
  const [frozen, control] = await Promise.all([
    compose(patched, "before", "frozen"),
    compose(base, "after", "control"),
  ]);
  return { baseline: base, frozen, proposed: patched, control };
}

export interface SuitesRequest {
  store: Store;
  progress: Progress;
  projects: PreparedProjects;
  patch: Patch;
  /** The code that the patch changes. */
  changedCode: string[];
  /** Parts in which a patched suite may run. */
  shards?: readonly Scope[];
  /** The suite with the whole patch, if it has already run. */
  whole?: Suite;
}

/** Side by side, as far as the cores allow. */
export async function runSuites(request: SuitesRequest): Promise<{ suites: Suites; ahead?: Rounds }> {
  const { store, projects, patch, shards = [] } = request;
  const { project, files } = patch;
  const { scope } = projects.baseline;
  const trees = await suiteTrees(patch.trees, patch.base, patch.patched, files);
  const ended: Partial<Suites> = {};
  const noted = (name: keyof Suites) => (suite: Suite) => {
    ended[name] = suite;
    return suite;
  };
  // It takes the first turn, since the others' time limits follow it.
  const cached = await cachedBaseline(projects.baseline, store, trees.baseline);
  const baseline = Promise.resolve(cached ?? newBaseline(projects.baseline, store, trees.baseline)).then(
    noted("baseline"),
  );
  const expected: Expectation = {
    baselineMs: () => ended.baseline?.duration_ms,
    isAbandoned: () => (ended.baseline?.limit ?? ended.frozen?.limit) === "time",
  };
  const runPatched = async (prepared: PreparedProject, tree: string, options: SuiteOptions) => {
    const isWhole = tree === patch.patched;
    if (isWhole && request.whole) return request.whole;
    const onProgress = tellProgress(request.progress, () => (scope ? undefined : ended.baseline?.tests.length));
    const all = { ...expected, ...options, ...(isWhole && { changed: request.changedCode, onProgress }) };
    return shards.length > 1
      ? runInShards({ prepared, tree }, await baseline, shards, all)
      : runSuite(prepared, tree, undefined, all);
  };
  // A patch with no source has nothing to tell the frozen suite from the baseline, or control from proposed.
  const hasSource = trees.frozen !== trees.baseline || projects.frozen !== projects.baseline;
  const changedTests = files
    .filter(({ path, after, grafts }) => grafts || (after && isCollected(project, path)))
    .map(({ path }) => path);
  const changesSupport = files.some(({ path, role }) => role === "tests" && !isCollected(project, path));
  const needsControl = hasSource && (changedTests.length > 0 || changesSupport);
  const onFrozen = hasSource
    ? runPatched(projects.frozen, trees.frozen, { hasBaseTests: true }).then(noted("frozen"))
    : baseline;
  const mayRunAhead = hasSource && !trees.proposed && !request.whole;
  // Rounds that fail are run again later, if they are needed.
  const early = baseline
    .then((suite) => (scope ? narrowed(suite, scope, []) : suite))
    .then((suite) => (mayRunAhead ? roundsAhead(projects, suite, { tree: trees.frozen, suite: onFrozen }) : undefined))
    .catch(() => undefined);
  const [onBase, frozen, ahead, proposed, control] = await together([
    baseline,
    onFrozen,
    early,
    trees.proposed ? runPatched(projects.proposed, trees.proposed, {}) : undefined,
    // Which tests read a changed fixture or snapshot is not known, so then control runs them all.
    trees.control && needsControl
      ? runSuite(
          projects.control,
          trees.control,
          changedTests.length > 0 ? { files: changedTests } : undefined,
          expected,
        )
      : undefined,
  ]);
  const patched = [frozen === onBase ? [] : [frozen], proposed ?? []].flat();
  const kept = scope ? narrowed(onBase, scope, patched) : onBase;
  return {
    suites: { baseline: kept, frozen: frozen === onBase ? kept : frozen, proposed, control },
    ahead,
  };
}
