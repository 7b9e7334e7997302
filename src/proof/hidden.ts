// Tests that no agent sees. Nothing of their names, text or output goes into a reason.
import { posix } from "node:path";
import { groupBy } from "../core/collections.js";
import type { Suite } from "../core/evidence.js";
import { type Bench, runSuite } from "./bench.js";
import { fromProject, isCollected } from "./roles.js";

/** Each file's content in base64, by its path in the user's folder. */
export type HiddenTests = Record<string, string>;

/** The folder with the most test files. */
function mainTestFolder({ project }: Bench, paths: Iterable<string>): string {
  if (project.runner.ecosystem === "rust") return fromProject(project, "tests");
  const folders = groupBy(
    [...paths].filter((path) => isCollected(project, path)),
    (path) => posix.dirname(path),
  );
  return [...folders].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? project.folder;
}

/** A folder of test files goes beside the project's own; one with only sub-folders is laid over the repository. */
export async function runHidden(bench: Bench, tree: string, hidden: HiddenTests): Promise<Suite> {
  const isFlat = Object.keys(hidden).some(
    (path) => !path.includes("/") && path !== "conftest.py" && /\.(py|[cm]?[jt]sx?|go|rs)$/.test(path),
  );
  const folder = isFlat ? mainTestFolder(bench, (await bench.trees.list(tree)).keys()) : "";
  const placed = new Map(
    Object.entries(hidden).map(([path, content]) => [posix.join(folder, path), Buffer.from(content, "base64")]),
  );
  const files = [...placed.keys()].filter((path) => isCollected(bench.project, path));
  const suite = await runSuite(bench, await bench.trees.withFiles(tree, placed), { files });
  // A runner may run more than it was asked to.
  return { ...suite, tests: suite.tests.filter(({ file }) => placed.has(file)) };
}
