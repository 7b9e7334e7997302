// The import aliases that `paths` gives in a tsconfig.json.
import { folderOf, joinPaths } from "../../core/paths.js";
import { dig, entriesOf, stringsOf } from "../../environments/manifests.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";

const SETTINGS = /(^|\/)[jt]sconfig[\w.-]*\.json$/;

/** What `*` stands for. Undefined if the pattern does not match. */
function starIn(pattern: string, specifier: string): string | undefined {
  const [head = "", tail] = pattern.split("*");
  if (tail === undefined) return specifier === pattern ? "" : undefined;
  const rest = specifier.slice(head.length);
  return specifier.startsWith(head) && rest.endsWith(tail) ? rest.slice(0, rest.length - tail.length) : undefined;
}

/** Gives every path that any of the repository's settings makes of a specifier, since which apply is not known. */
export async function aliasesIn(files: TreeFiles): Promise<(specifier: string) => string[]> {
  const { parse } = await import("jsonc-parser");
  const settings = await textsOf(
    files,
    files.paths.filter((path) => SETTINGS.test(path)),
  );
  const aliases = settings.flatMap(({ path, text }) => {
    const options = dig(parse(text), "compilerOptions");
    const root = joinPaths(folderOf(path), stringsOf(dig(options, "baseUrl"))[0] ?? "");
    // A pattern that takes every name would hide the aliases that only a runner knows.
    const named = entriesOf(dig(options, "paths")).filter(([pattern]) => pattern !== "*");
    return named.map(([pattern, targets]) => ({ pattern, root, targets: stringsOf(targets) }));
  });
  return (specifier) =>
    aliases.flatMap(({ pattern, root, targets }) => {
      const star = starIn(pattern, specifier);
      return star === undefined ? [] : targets.map((target) => joinPaths(root, target.split("*").join(star)));
    });
}
