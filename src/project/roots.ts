// Where a repository's projects are, and which of them a patch concerns.
import { posix } from "node:path";
import { folderOf, isWithin } from "../core/paths.js";
import { type Codebase, type Ecosystem, ecosystemOf } from "./ecosystem.js";

/** A folder in which one ecosystem's dependencies are installed. */
export interface Root {
  folder: string;
  ecosystem: Ecosystem;
  /** Empty for loose files at the top of the repository. */
  manifests: string[];
}

const FOREIGN = /(^|\/)(node_modules|vendor|third_party|testdata|(__)?fixtures?(__)?|\.[^/]+)\//;
const ASIDE = /(^|\/)_?(examples?|samples?|demos?|docs?|website|bench(es|marks?)?|fuzz|templates?|tests?|e2e)(\/|$)/;
const PROSE = /\.(md|rst|adoc)$|(^|\/)(LICENSE|\.github\/)/;

async function holds({ files }: Codebase, outer: Root, inner: Root): Promise<boolean> {
  if (outer.ecosystem !== inner.ecosystem || !isWithin(inner.folder, outer.folder)) return false;
  return (await outer.ecosystem.packages?.holds?.(files, outer.folder, inner.folder)) ?? false;
}

/** Outermost first. A workspace's members are part of its root. */
export async function rootsIn(codebase: Codebase): Promise<Root[]> {
  const { files, ecosystems } = codebase;
  const byPlace = new Map<string, Root>();
  const rootAt = (folder: string, ecosystem: Ecosystem) => {
    const root = byPlace.get(`${ecosystem.name} ${folder}`) ?? { folder, ecosystem, manifests: [] };
    byPlace.set(`${ecosystem.name} ${folder}`, root);
    return root;
  };
  for (const ecosystem of ecosystems) if (ecosystem.files.needsNoManifest) rootAt("", ecosystem);
  for (const path of files.paths) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    const ecosystem = ecosystems.find((each) => each.files.manifest?.test(name));
    if (ecosystem && !FOREIGN.test(path)) rootAt(folderOf(path), ecosystem).manifests.push(path);
  }
  const all = [...byPlace.values()].sort(
    (a, b) => a.folder.length - b.folder.length || Number(b.manifests.length > 0) - Number(a.manifests.length > 0),
  );
  const roots: Root[] = [];
  for (const root of all)
    if (!(await Promise.all(roots.map((outer) => holds(codebase, outer, root)))).includes(true)) roots.push(root);
  return roots;
}

/** Examples, documentation and the like, whose manifests are not the project's. */
export function isAside({ folder, ecosystem }: Root): boolean {
  // Where tests need a manifest, one in the test folder makes a package of tests that no other command runs.
  const isTestPackage = !ecosystem.files.needsNoManifest && /(^|\/)(tests?|e2e)$/.test(folder);
  return ASIDE.test(isTestPackage ? folderOf(folder) : folder);
}

/** The given items, and all that depend on them, however indirectly. */
function withDependents<T>(all: readonly T[], start: readonly T[], dependsOn: (user: T, used: T) => boolean): T[] {
  const found = new Set(start);
  for (const used of found) for (const user of all) if (dependsOn(user, used)) found.add(user);
  return all.filter((each) => found.has(each));
}

/** A file of one language concerns the projects of that language around it. Any other concerns all around it. */
export async function concernedRoots(
  { files, ecosystems }: Codebase,
  roots: readonly Root[],
  paths: readonly string[],
): Promise<Root[]> {
  const touched = paths
    .filter((path) => !PROSE.test(path))
    .flatMap((path) => {
      const around = roots.filter(({ folder }) => isWithin(path, folder));
      const own = around.filter((root) => root.ecosystem === ecosystemOf(ecosystems, path));
      return [own, around, roots].find((list) => list.length > 0) ?? [];
    });
  const texts = new Map(
    await Promise.all(
      roots.map(async (root) => [root, (await Promise.all(root.manifests.map(files.text))).join("\n")] as const),
    ),
  );
  return withDependents(roots, touched, (user, used) => {
    const relative = posix.relative(`/${user.folder}`, `/${used.folder}`);
    const names = [
      relative.startsWith("..") && relative,
      used.ecosystem.packages?.referenceTo?.(texts.get(used) ?? ""),
    ];
    return names.some((name) => name && texts.get(user)?.includes(name));
  });
}
