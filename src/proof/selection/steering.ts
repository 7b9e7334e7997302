// The files that a runner loads for every test, such as its settings.
import { posix } from "node:path";
import { folderOf, isWithin } from "../../core/paths.js";
import { ecosystems } from "../../ecosystems/ecosystems.js";
import type { Patch } from "../inspection.js";
import { inProject } from "../roles.js";

const isManifest = (path: string) => ecosystems.some(({ files }) => files.manifest?.test(posix.basename(path)));

/** As are the settings of benchmarks or a web site, in a package that the suite has no part in. */
async function isOfOtherPackage({ trees, project, base }: Patch, testFiles: ReadonlySet<string>, path: string) {
  const { steps } = project.plan;
  if (steps.some(({ command }) => command.includes(posix.parse(path).name))) return false;
  const used = [project.folder, ...steps.map(({ folder }) => folder), ...testFiles];
  return [...(await trees.list(base)).keys()]
    .filter((each) => isWithin(path, folderOf(each)) && isManifest(each))
    .some((manifest) => !used.some((each) => isWithin(each, folderOf(manifest))));
}

export async function steersRunner(patch: Patch, testFiles: ReadonlySet<string>, path: string): Promise<boolean> {
  const { trees, project, base } = patch;
  const text = (await trees.read(base, path))?.toString() ?? "";
  const isSetting = (await project.runner.configurationIn(inProject(project, path) ?? path, text)) !== "";
  return isSetting && !(await isOfOtherPackage(patch, testFiles, path));
}
