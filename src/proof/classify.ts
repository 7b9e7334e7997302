import { isUtf8 } from "node:buffer";
import { unique } from "../core/collections.js";
import { escapeRegExp } from "../core/text.js";
import type { Dependency } from "../environments/package-manager.js";
import { ifRefused } from "../git/git.js";
import type { Trees } from "../git/trees.js";
import { type ChangedFile, textsOf } from "../patch/changed-files.js";
import type { Project } from "../runners/project.js";
import { inProject, type Role, rolesByPath, statedRoles } from "./roles.js";

export interface ClassifiedFile extends ChangedFile {
  role: Role;
  /** The dependencies that it adds, drops or moves to another version, of those that are imported. */
  dependencies: string[];
  /** For a source file whose inline tests change: each side's code with the other side's tests. */
  grafts?: { frozen: Buffer; control: Buffer };
}

/** The tree of each suite. The last two are there when the patch has tests or configuration. */
export interface SuiteTrees {
  baseline: string;
  frozen: string;
  proposed?: string;
  control?: string;
}

const CODE_FILES = ["py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "go", "rs"].map(
  (end) => `*.${end}`,
);
/** A linter's own settings import its plug-ins. */
const TOOL_SETTINGS = ["*eslint*", "*prettier*", "*commitlint*", "*stylelint*", "docs/*"].map((glob) => `:!${glob}`);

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
    const [before, after] = textsOf(file);
    const dependencies: string[] = [];
    if (project.manager?.isManifest(path)) {
      for (const dependency of changedDependencies(
        project.manager.dependencies(path, before),
        project.manager.dependencies(path, after),
      )) {
        if (await isImported(trees, patched, dependency)) dependencies.push(dependency.name);
      }
    }
    const steers = (await project.runner.steering(path, before)) !== (await project.runner.steering(path, after));
    const role = stated(file.path) ?? (steers || dependencies.length > 0 ? "configuration" : byPath(file.path));
    const grafts = role === "source" ? await graftsOf(project, path, file) : undefined;
    classified.push({ ...file, role, dependencies: unique(dependencies), grafts });
  }
  return classified;
}

function changedDependencies(before: readonly Dependency[], after: readonly Dependency[]): Dependency[] {
  const key = ({ name, version }: Dependency) => `${name} ${version}`;
  const [old, next] = [new Set(before.map(key)), new Set(after.map(key))];
  const changed = [...before, ...after].filter((each) => old.has(key(each)) !== next.has(key(each)));
  return [...new Map(changed.map((each) => [each.name, each])).values()];
}

async function isImported(trees: Trees, tree: string, { imports }: Dependency): Promise<boolean> {
  if (imports.length === 0) return false;
  const names = `(${imports.map(escapeRegExp).join("|").replaceAll("\\/", "/")})`;
  const statement = `^\\s*(import|from|(pub )?use|extern crate) +${names}\\b|\\b${names}::`;
  const quoted = `(from|import|require|^\\s*\\w*)[ (]*["']${names}(/[^"']*)?["']\\)?;?\\s*$|(require|import)\\(["']${names}["'/]`;
  const grep = ["grep", "--quiet", "-iE", "-e", statement, "-e", quoted, tree, "--", ...CODE_FILES, ...TOOL_SETTINGS];
  return (await trees.git(grep).catch(ifRefused)) !== undefined;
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

export async function suiteTrees(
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
