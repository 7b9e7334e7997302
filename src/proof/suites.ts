import { together } from "../core/collections.js";
import type { Suites } from "../core/evidence.js";
import type { Trees } from "../git/trees.js";
import type { Store } from "../store/store.js";
import { baselineOf } from "./baseline.js";
import type { ClassifiedFile } from "./classify.js";
import type { Patch } from "./inspection.js";
import type { PreparedProjects } from "./prepare.js";
import { isCollected } from "./roles.js";
import { type Rounds, roundsAhead } from "./rounds.js";
import { runSuite } from "./run-suite.js";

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

/** All side by side. `changed` is the code that the patch changes. */
export async function runSuites(
  store: Store,
  projects: PreparedProjects,
  patch: Patch,
  changed: string[],
): Promise<{ suites: Suites; ahead?: Rounds }> {
  const { project, files } = patch;
  const trees = await suiteTrees(patch.trees, patch.base, patch.patched, files);
  const baseline = baselineOf(projects.baseline, store, trees.baseline);
  // A patch with no source has nothing to tell the frozen suite from the baseline, or control from proposed.
  const hasSource = trees.frozen !== trees.baseline || projects.frozen !== projects.baseline;
  const changedTests = files
    .filter(({ path, after, grafts }) => grafts || (after && isCollected(project, path)))
    .map(({ path }) => path);
  const changesSupport = files.some(({ path, role }) => role === "tests" && !isCollected(project, path));
  const needsControl = hasSource && (changedTests.length > 0 || changesSupport);
  const stop = new AbortController();
  // Rounds that fail or are cut off are run again later, if they are needed.
  const ahead = baseline
    .then((suite) => (trees.proposed ? undefined : roundsAhead(projects, suite, trees.frozen, stop.signal)))
    .catch(() => undefined);
  const suites = await together([
    baseline,
    hasSource ? runSuite(projects.frozen, trees.frozen, undefined, trees.proposed ? {} : { changed }) : baseline,
    trees.proposed ? runSuite(projects.proposed, trees.proposed, undefined, { changed }) : undefined,
    // Which tests read a changed fixture or snapshot is not known, so then control runs them all.
    trees.control && needsControl
      ? runSuite(projects.control, trees.control, changedTests.length > 0 ? { files: changedTests } : undefined)
      : undefined,
  ]).finally(() => {
    stop.abort();
    return ahead;
  });
  return {
    suites: { baseline: suites[0], frozen: suites[1], proposed: suites[2], control: suites[3] },
    ahead: await ahead,
  };
}
