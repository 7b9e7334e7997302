// Tests that no agent sees. Nothing of their names, text or output goes into a reason.
import { posix } from "node:path";
import { groupBy } from "../core/collections.js";
import type { Suite } from "../core/evidence.js";
import { ecosystems, isKnownCode } from "../ecosystems/ecosystems.js";
import { fromProject, isCollected, isTestSupport } from "./roles.js";
import { type PreparedProject, runSuite } from "./run-suite.js";

/** Each file's content in base64, by its path in the user's folder. */
export type HiddenTests = Record<string, string>;

/** The folder with the most test files. */
function mainTestFolder({ project }: PreparedProject, paths: Iterable<string>): string {
  const required = ecosystems.find(({ name }) => name === project.runner.ecosystem)?.files.testFolder;
  if (required) return fromProject(project, required);
  const folders = groupBy(
    [...paths].filter((path) => isCollected(project, path)),
    (path) => posix.dirname(path),
  );
  return [...folders].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? project.folder;
}

/** A folder of test files goes beside the project's own; one with only sub-folders is laid over the repository. */
export async function runHidden(prepared: PreparedProject, tree: string, hidden: HiddenTests): Promise<Suite> {
  const isFlat = Object.keys(hidden).some((path) => !path.includes("/") && !isTestSupport(path) && isKnownCode(path));
  const folder = isFlat ? mainTestFolder(prepared, (await prepared.trees.list(tree)).keys()) : "";
  const placed = new Map(
    Object.entries(hidden).map(([path, content]) => [posix.join(folder, path), Buffer.from(content, "base64")]),
  );
  const files = [...placed.keys()].filter((path) => isCollected(prepared.project, path));
  const suite = await runSuite(prepared, await prepared.trees.withFiles(tree, placed), { files });
  // A runner may run more than it was asked to.
  return { ...suite, tests: suite.tests.filter(({ file }) => placed.has(file)) };
}
