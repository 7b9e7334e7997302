import { posix } from "node:path";
import { escapeRegExp } from "../core/text.js";
import { fields, ifRefused } from "../git/git.js";
import type { Trees } from "../git/trees.js";
import type { Project } from "../project/project.js";
import { rolesByPath } from "./roles.js";

const CODE_FILES = ["py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "go", "rs"].map(
  (end) => `*.${end}`,
);
/** A linter's own settings import its plug-ins. */
const TOOL_SETTINGS = ["*eslint*", "*prettier*", "*commitlint*", "*stylelint*", "docs/*"].map((glob) => `:!${glob}`);

const TOOLING =
  /^(docs?|examples?|scripts?|tools?|bench\w*|fuzz|\.github)\/|(^|\/)(noxfile\.py|setup\.py|[^/]*\.config\.\w+|[^/]*\.d\.ts)$/;

/** Whether a file is a script, a benchmark or the like, that no test loads and no other source names. */
export async function isTooling(trees: Trees, project: Project, tree: string, path: string): Promise<boolean> {
  const roleOf = rolesByPath(project);
  const looksSo = (each: string) => TOOLING.test(each) && roleOf(each) === "source";
  return looksSo(path) && (await usersOf(trees, tree, path)).every(looksSo);
}

/** The code files of a tree that import any of these modules. */
export async function importersOf(trees: Trees, tree: string, modules: readonly string[]): Promise<string[]> {
  if (modules.length === 0) return [];
  const names = `(${modules.map(escapeRegExp).join("|").replaceAll("\\/", "/")})`;
  const statement = `^\\s*(import|from|(pub )?use|extern crate) +${names}\\b|\\b${names}::`;
  const quoted = `(from|import|require|^\\s*\\w*)[ (]*["']${names}(/[^"']*)?["']\\)?;?\\s*$|(require|import)\\(["']${names}["'/]`;
  return codeMatching(trees, tree, [statement, quoted]);
}

/** The code files that may load or start this one: they name it in an import, or with its ending. */
function usersOf(trees: Trees, tree: string, path: string): Promise<string[]> {
  const { dir, name, base } = posix.parse(path);
  const module = escapeRegExp(/^(__init__|index|mod)$/.test(name) || path.endsWith(".go") ? posix.basename(dir) : name);
  return codeMatching(trees, tree, [
    `\\b(import|from|require|use)\\b.*\\b${module}\\b`,
    `[/"']${module}"$`,
    `\\b${escapeRegExp(base)}\\b`,
  ]);
}

async function codeMatching(trees: Trees, tree: string, patterns: readonly string[]): Promise<string[]> {
  const grep = ["grep", "-lz", "-iE", ...patterns.flatMap((pattern) => ["-e", pattern]), tree];
  const found = await trees.git([...grep, "--", ...CODE_FILES, ...TOOL_SETTINGS]).catch(ifRefused);
  return found ? fields(found).map((line) => line.slice(tree.length + 1)) : [];
}
