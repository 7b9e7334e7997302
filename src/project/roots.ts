// Where a repository's projects are, and which of them a patch concerns.
import { posix } from "node:path";
import { folderOf, isWithin, joinPaths } from "../core/paths.js";
import { modulePath } from "../ecosystems/go/modules.js";
import { declaredIn } from "../ecosystems/node/managers/package-json.js";
import { workspaceMembers } from "../ecosystems/node/managers/workspaces.js";
import { dig, readToml, stringsOf } from "../environments/manifests.js";
import type { Ecosystem } from "../environments/package-manager.js";
import type { TreeFiles } from "../git/tree-files.js";
import { filesIn } from "../git/tree-files.js";

/** A folder in which one ecosystem's dependencies are installed. */
export interface Root {
  folder: string;
  ecosystem: Ecosystem;
  /** Empty for loose files at the top of the repository. */
  manifests: string[];
}

const ECOSYSTEMS: ReadonlyArray<readonly [Ecosystem, manifest: RegExp, code: RegExp]> = [
  [
    "python",
    /^(pyproject\.toml|setup\.(py|cfg)|requirements\.txt|pytest\.ini|Pipfile|manage\.py)$/,
    /\.(py[ix]?)$|(^|\/)(uv|poetry)\.lock$/,
  ],
  ["node", /^package\.json$/, /\.([cm]?[jt]sx?|vue|svelte)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$/],
  ["go", /^go\.mod$/, /\.go$|(^|\/)go\.sum$/],
  ["rust", /^Cargo\.toml$/, /\.rs$|(^|\/)Cargo\.lock$/],
];
const FOREIGN = /(^|\/)(node_modules|vendor|third_party|testdata|(__)?fixtures?(__)?|\.[^/]+)\//;
const ASIDE = /(^|\/)(examples?|samples?|demos?|docs?|website|bench(es|marks?)?|fuzz|templates?|tests?|e2e)(\/|$)/;
const PROSE = /\.(md|rst|adoc)$|(^|\/)(LICENSE|\.github\/)/;

export function ecosystemOf(path: string): Ecosystem | undefined {
  return ECOSYSTEMS.find(([, manifest, code]) => manifest.test(posix.basename(path)) || code.test(path))?.[0];
}

/** Whether `outer` is a workspace that installs and tests `inner` too. */
async function holds(files: TreeFiles, outer: Root, inner: Root, members: readonly string[]): Promise<boolean> {
  if (outer === inner || outer.ecosystem !== inner.ecosystem || !isWithin(inner.folder, outer.folder)) return false;
  const below = posix.relative(`/${outer.folder}`, `/${inner.folder}`);
  const toml = async ({ folder }: Root, name: string) => readToml(await files.text(joinPaths(folder, name)));
  if (outer.ecosystem === "node") return members.includes(inner.folder);
  if (outer.ecosystem === "python")
    return dig(await toml(outer, "pyproject.toml"), "tool", "uv", "workspace") !== undefined;
  const workspace = outer.ecosystem === "rust" && dig(await toml(outer, "Cargo.toml"), "workspace");
  const isExcluded = stringsOf(dig(workspace, "exclude")).some((path) => isWithin(below, joinPaths(path)));
  return Boolean(workspace) && !isExcluded && !dig(await toml(inner, "Cargo.toml"), "workspace");
}

/** Outermost first. A workspace's members are part of its root. */
export async function rootsIn(files: TreeFiles): Promise<Root[]> {
  const byPlace = new Map<string, Root>();
  const add = (folder: string, ecosystem: Ecosystem) =>
    byPlace.get(`${ecosystem} ${folder}`) ??
    byPlace.set(`${ecosystem} ${folder}`, { folder, ecosystem, manifests: [] }).get(`${ecosystem} ${folder}`);
  for (const ecosystem of ["python", "node"] as const) add("", ecosystem);
  for (const path of files.paths) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    const ecosystem = ECOSYSTEMS.find(([, manifest]) => manifest.test(name))?.[0];
    if (ecosystem && !FOREIGN.test(path)) add(folderOf(path), ecosystem)?.manifests.push(path);
  }
  const all = [...byPlace.values()].sort(
    (a, b) => a.folder.length - b.folder.length || Number(b.manifests.length > 0) - Number(a.manifests.length > 0),
  );
  const roots: { root: Root; members: string[] }[] = [];
  for (const root of all) {
    if ((await Promise.all(roots.map((outer) => holds(files, outer.root, root, outer.members)))).includes(true))
      continue;
    const members = root.ecosystem === "node" ? await workspaceMembers(filesIn(files, root.folder)) : [];
    roots.push({ root, members: members.map(({ folder }) => joinPaths(root.folder, folder)) });
  }
  return roots.map(({ root }) => root);
}

/** Examples, documentation and the like, whose manifests are not the project's. */
export function isAside({ folder }: Root): boolean {
  return ASIDE.test(folder);
}

/** The given items, and all that depend on them, however indirectly. */
function withDependents<T>(all: readonly T[], start: readonly T[], dependsOn: (user: T, used: T) => boolean): T[] {
  const found = new Set(start);
  for (const used of found) for (const user of all) if (dependsOn(user, used)) found.add(user);
  return all.filter((each) => found.has(each));
}

/** A file of one language concerns the projects of that language around it. Any other concerns all around it. */
export async function concernedRoots(
  files: TreeFiles,
  roots: readonly Root[],
  paths: readonly string[],
  hasTests: (root: Root) => boolean,
): Promise<Root[]> {
  const touched = paths
    .filter((path) => !PROSE.test(path))
    .flatMap((path) => {
      const around = roots.filter(({ folder }) => isWithin(path, folder));
      const ecosystem = ecosystemOf(path);
      const own = around.filter((root) => root.ecosystem === ecosystem);
      const declared = (list: readonly Root[]) => list.filter(({ manifests }) => manifests.length > 0);
      if (own.some(hasTests)) return own;
      return declared(declared(around).length > 0 ? around : roots);
    });
  const texts = new Map(
    await Promise.all(
      roots.map(async (root) => [root, (await Promise.all(root.manifests.map(files.text))).join("\n")] as const),
    ),
  );
  return withDependents(roots, touched, (user, used) => {
    const relative = posix.relative(`/${user.folder}`, `/${used.folder}`);
    const names = [
      relative.startsWith("..") ? relative : "",
      used.ecosystem === "go" ? `${modulePath(texts.get(used))} v` : "",
    ];
    return names.some((name) => name !== "" && texts.get(user)?.includes(name));
  });
}

/** The folders of a JavaScript workspace's members that no changed path can have reached. */
export async function unaffectedMembers(files: TreeFiles, root: string, paths: readonly string[]): Promise<string[]> {
  const members = (await workspaceMembers(filesIn(files, root))).map((member) => ({
    ...member,
    folder: joinPaths(root, member.folder),
  }));
  const code = paths.filter((path) => !PROSE.test(path));
  if (code.length === 0 || !code.every((path) => members.some(({ folder }) => isWithin(path, folder)))) return [];
  const changed = members.filter(({ folder }) => code.some((path) => isWithin(path, folder)));
  const affected = withDependents(
    members,
    changed,
    (user, used) => (used.manifest.name ?? "") in declaredIn(user.manifest),
  );
  return members.filter((member) => !affected.includes(member)).map(({ folder }) => folder);
}
