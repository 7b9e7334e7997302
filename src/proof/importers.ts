import { posix } from "node:path";
import { escapeRegExp } from "../core/text.js";
import { ecosystems } from "../ecosystems/ecosystems.js";
import { fields, ifRefused } from "../git/git.js";
import type { Trees } from "../git/trees.js";
import { ecosystemOf } from "../project/ecosystem.js";
import type { Project } from "../project/project.js";
import { rolesByPath } from "./roles.js";

const CODE_FILES = ecosystems.flatMap(({ files }) => files.extensions.map((end) => `*.${end}`));
/** A linter's own settings import its plug-ins. */
const TOOL_SETTINGS = ["docs/*", ...ecosystems.flatMap(({ imports }) => imports?.ignored ?? [])].map(
  (glob) => `:!${glob}`,
);

const TOOLING = [
  /^_?(docs?|examples?|scripts?|tools?|bench\w*|fuzz|\.github)\//,
  ...ecosystems.flatMap(({ files }) => files.tooling ?? []),
];

/** Whether a file is a script, a benchmark or the like, that no test loads and no other source names. */
export async function isTooling(trees: Trees, project: Project, tree: string, path: string): Promise<boolean> {
  const roleOf = rolesByPath(project);
  const looksSo = (each: string) => TOOLING.some((shape) => shape.test(each)) && roleOf(each) === "source";
  return looksSo(path) && (await usersOf(trees, tree, path)).every(looksSo);
}

/** The code files of a tree that import any of these modules. */
export async function importersOf(trees: Trees, tree: string, modules: readonly string[]): Promise<string[]> {
  if (modules.length === 0) return [];
  const names = `(${modules.map(escapeRegExp).join("|").replaceAll("\\/", "/")})`;
  return codeMatching(
    trees,
    tree,
    ecosystems.flatMap(({ imports }) => imports?.of(names) ?? []),
  );
}

/** The code files that may load or start this one: they name it in an import, or with its ending. */
function usersOf(trees: Trees, tree: string, path: string): Promise<string[]> {
  const { name, base } = posix.parse(path);
  const module = escapeRegExp(ecosystemOf(ecosystems, path)?.imports?.moduleOf?.(path) ?? name);
  return codeMatching(trees, tree, [
    `\\b(import|from|require|use)\\b.*\\b${module}\\b`,
    `[/"']${module}"$`,
    `\\b${escapeRegExp(base)}\\b`,
  ]);
}

export async function codeMatching(trees: Trees, tree: string, patterns: readonly string[]): Promise<string[]> {
  const grep = ["grep", "-lz", "-iE", ...patterns.flatMap((pattern) => ["-e", pattern]), tree];
  const found = await trees.git([...grep, "--", ...CODE_FILES, ...TOOL_SETTINGS]).catch(ifRefused);
  return found ? fields(found).map((line) => line.slice(tree.length + 1)) : [];
}
