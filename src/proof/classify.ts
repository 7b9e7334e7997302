import { isUtf8 } from "node:buffer";
import { groupBy, unique } from "../core/collections.js";
import { ecosystems } from "../ecosystems/ecosystems.js";
import type { Dependency } from "../environments/package-manager.js";
import type { Trees } from "../git/trees.js";
import { bothTexts, type ChangedFile } from "../patch/changed-files.js";
import { ecosystemOf } from "../project/ecosystem.js";
import type { Project } from "../project/project.js";
import { importersOf, isTooling } from "./importers.js";
import { inProject, type PatchRole, rolesByPath, statedRoles } from "./roles.js";

/** A lock file with no package in it is shorter. */
const EMPTY_LOCK_CHARACTERS = 2000;

export interface ClassifiedFile extends ChangedFile {
  role: PatchRole;
  /** The dependencies that it adds, drops or moves to another version, of those that are imported. */
  dependencies: string[];
  /** For a source file whose inline tests change: each side's code with the other side's tests. */
  grafts?: { frozen: Buffer; control: Buffer };
}

export async function classify(
  trees: Trees,
  project: Project,
  patched: string,
  files: readonly ChangedFile[],
): Promise<ClassifiedFile[]> {
  const [stated, byPath] = [statedRoles(project), rolesByPath(project)];
  const classified: ClassifiedFile[] = [];
  for (const file of files) {
    const path = inProject(project, file.path) ?? file.path;
    const [before, after] = bothTexts(file);
    const dependencies = await dependenciesChanged(trees, project, patched, path, file);
    const steers =
      (await project.runner.configurationIn(path, before)) !== (await project.runner.configurationIn(path, after));
    const role = stated(file.path) ?? (steers || dependencies.length > 0 ? "configuration" : byPath(file.path));
    const grafts = role === "source" ? await graftsOf(project, path, file) : undefined;
    classified.push({ ...file, role, dependencies, grafts });
  }
  return classified;
}

async function dependenciesChanged(
  trees: Trees,
  project: Project,
  patched: string,
  path: string,
  file: ChangedFile,
): Promise<string[]> {
  const { manager } = project;
  if (!manager?.isManifest(path)) return [];
  const texts = bothTexts(file);
  const [before = [], after = []] = texts.map((text) => manager.dependencies(path, text));
  const key = ({ name, version }: Dependency) => `${name} ${version}`;
  const [old, next] = [new Set(before.map(key)), new Set(after.map(key))];
  const changed = [...before, ...after].filter((each) => old.has(key(each)) !== next.has(key(each)));
  const owner = ecosystemOf(ecosystems, path);
  const readsImports = owner === undefined || owner.imports !== undefined;
  const dependentsOf = dependentsIn([...before, ...after]);
  const reaches = async ({ imports, needed }: Dependency) =>
    needed || !readsImports || (await reachesTests(trees, project, patched, imports));
  const names: string[] = [];
  for (const dependency of new Map(changed.map((each) => [each.name, each])).values()) {
    const users = dependentsOf(dependency.name);
    const through = { ...dependency, imports: unique([dependency, ...users].flatMap(({ imports }) => imports)) };
    if (await reaches(through)) names.push(dependency.name);
  }
  // A lock file that has changed and of which nothing can be read may have changed anything.
  const isUnread = owner?.files.locks?.test(path) && after.length === 0 && texts[1].length > EMPTY_LOCK_CHARACTERS;
  return isUnread && names.length === 0 ? [`those in ${path}`] : names;
}

/** Finds all that depend on a package, however indirectly. */
function dependentsIn(all: readonly Dependency[]): (name: string) => Dependency[] {
  const users = groupBy(
    all.filter(({ isRunner }) => !isRunner).flatMap((user) => (user.requires ?? []).map((used) => ({ user, used }))),
    ({ used }) => used,
  );
  return (name) => {
    const names = new Set([name]);
    for (const used of names) for (const { user } of users.get(used) ?? []) names.add(user.name);
    return all.filter((each) => each.name !== name && names.has(each.name));
  };
}

/** What only benchmarks or scripts import cannot bear on a test. What a runner's settings import can. */
async function reachesTests(trees: Trees, project: Project, tree: string, modules: string[]): Promise<boolean> {
  for (const path of await importersOf(trees, tree, modules)) {
    const isLoaded = ecosystems.some(({ files }) => files.loadedByRunners?.test(path));
    if (isLoaded || !(await isTooling(trees, project, tree, path))) return true;
  }
  return false;
}

async function graftsOf(
  { runner }: Project,
  path: string,
  { oldBytes, newBytes }: ChangedFile,
): Promise<ClassifiedFile["grafts"]> {
  if (!runner.graft || !oldBytes || !newBytes || !isUtf8(oldBytes) || !isUtf8(newBytes)) return undefined;
  const [before, after] = [oldBytes.toString(), newBytes.toString()];
  const [frozen, control] = [await runner.graft(path, after, before), await runner.graft(path, before, after)];
  if (frozen === undefined || control === undefined || frozen === after) return undefined;
  return { frozen: Buffer.from(frozen), control: Buffer.from(control) };
}
