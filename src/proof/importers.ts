import { escapeRegExp } from "../core/text.js";
import { fields, ifRefused } from "../git/git.js";
import type { Trees } from "../git/trees.js";

const CODE_FILES = ["py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "go", "rs"].map(
  (end) => `*.${end}`,
);
/** A linter's own settings import its plug-ins. */
const TOOL_SETTINGS = ["*eslint*", "*prettier*", "*commitlint*", "*stylelint*", "docs/*"].map((glob) => `:!${glob}`);

/** The code files of a tree that import any of these modules. */
export async function importersOf(trees: Trees, tree: string, modules: readonly string[]): Promise<string[]> {
  if (modules.length === 0) return [];
  const names = `(${modules.map(escapeRegExp).join("|").replaceAll("\\/", "/")})`;
  const statement = `^\\s*(import|from|(pub )?use|extern crate) +${names}\\b|\\b${names}::`;
  const quoted = `(from|import|require|^\\s*\\w*)[ (]*["']${names}(/[^"']*)?["']\\)?;?\\s*$|(require|import)\\(["']${names}["'/]`;
  const grep = ["grep", "-lz", "-iE", "-e", statement, "-e", quoted, tree, "--", ...CODE_FILES, ...TOOL_SETTINGS];
  const found = await trees.git(grep).catch(ifRefused);
  return found ? fields(found).map((line) => line.slice(tree.length + 1)) : [];
}
