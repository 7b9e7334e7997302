import picomatch from "picomatch";
import { unique } from "../../../core/collections.js";
import { folderOf, isNamed, joinPaths } from "../../../core/paths.js";
import { dig, readYaml, stringsOf } from "../../../environments/manifests.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { textsOf } from "../../../git/tree-files.js";
import { declaredIn, type PackageJson, readPackageJson } from "./package-json.js";

export interface Package {
  folder: string;
  manifest: PackageJson;
}

/** The packages of the workspace whose root this is, without that root. */
export async function workspaceMembers(files: TreeFiles): Promise<Package[]> {
  const { workspaces } = readPackageJson(await files.text("package.json"));
  const listed = [
    workspaces,
    dig(workspaces, "packages"),
    dig(readYaml(await files.text("pnpm-workspace.yaml")), "packages"),
  ];
  const globs = listed.flatMap(stringsOf);
  const tidy = (patterns: string[]) => patterns.map((glob) => joinPaths(glob.replace(/^!/, ""))).filter(Boolean);
  const isMember = picomatch(tidy(globs.filter((glob) => !glob.startsWith("!"))), {
    ignore: tidy(globs.filter((glob) => glob.startsWith("!"))),
  });
  const paths = files.paths.filter(
    (path) => isNamed(path, "package.json") && !path.includes("node_modules/") && isMember(folderOf(path)),
  );
  return (await textsOf(files, paths)).map(({ path, text }) => ({
    folder: folderOf(path),
    manifest: readPackageJson(text),
  }));
}

/** Each package comes after those that it depends on. */
export function inBuildOrder(packages: readonly Package[]): Package[] {
  const seen = new Set<Package>();
  const visit = (one: Package): Package[] => {
    if (seen.has(one)) return [];
    seen.add(one);
    const declared = declaredIn(one.manifest);
    return [...packages.filter(({ manifest }) => manifest.name && manifest.name in declared).flatMap(visit), one];
  };
  return unique(packages.flatMap(visit));
}
