import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { folderOf, isNamed, joinPaths } from "../../core/paths.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";
import { ANY_FILE, type Modules } from "../../project/ecosystem.js";
import { aliasesIn } from "./aliases.js";
import { declaredIn, readPackageJson } from "./managers/package-json.js";

const ENDING = /(\.d)?\.([cm]?[jt]sx?|vue|svelte)$/;
const IMPORT = /\b(?:from|import|require|requireActual|importActual|mock)\s*(?:\(\s*)?["'`]([^"'`\s$]+)["'`]/g;
const NAMED_FILE = /["'`]([^"'`\s]*\.(?:[cm]?[jt]sx?|vue|svelte))["'`?]/g;
const DYNAMIC =
  /(?<![\w.])(require|import)\((?!\s*(["'`])[^"'`$\n]*\2\s*[,)])|import\.meta\.glob|require\.context|\b(child_process|worker_threads|execa|cross-spawn|zx|playwright|puppeteer|createRequire|readdir(Sync)?|globSync)\b|["'](\w+-)?glob(by)?["']/;
/** Its examples often import the package by its own name. */
const JSDOC = /^[ \t]*\/\*\*\r?\n([ \t]*\*(?!\/).*\r?\n)*[ \t]*\*\//gm;

const withoutEnding = (path: string) => path.replace(ENDING, "");
const packageOf = (specifier: string) => /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? "";

function namesOf(path: string): string[] {
  const stem = withoutEnding(path);
  return [stem, ...(posix.basename(stem) === "index" ? [folderOf(path)] : []), `*/${posix.basename(stem)}`];
}

/** An import that names neither a file of the repository nor a published package may be a runner's alias, or built from any. */
export async function nodeModules(files: TreeFiles): Promise<Modules> {
  const manifests = (
    await textsOf(
      files,
      files.paths.filter((path) => isNamed(path, "package.json")),
    )
  ).map(({ text }) => readPackageJson(text));
  const own = new Set(manifests.map(({ name }) => name));
  const declared = manifests.flatMap((manifest) =>
    Object.entries({ ...Object(manifest.peerDependencies), ...declaredIn(manifest) }),
  );
  const published = new Set(
    declared
      .filter(([name, version]) => !own.has(name) && !/^(file|link|workspace|portal):/.test(String(version)))
      .map(([name]) => name),
  );
  const stems = new Set(files.paths.map(withoutEnding));
  const described = new Set(files.paths.filter((path) => /\.d\.[cm]?ts$/.test(path)).flatMap(namesOf));
  const aliasesOf = await aliasesIn(files);
  // A folder's package.json may name any file as its main one.
  const isKnown = (path: string) =>
    [path, `${path}.json`, joinPaths(path, "index")].some((stem) => stems.has(stem)) &&
    !files.has(joinPaths(path, "package.json"));
  const resolve = (from: string, specifier: string): string[] => {
    const plain = specifier.replace(/\?.*/, "");
    if (specifier.startsWith(".")) {
      const path = withoutEnding(joinPaths(folderOf(from), plain));
      return isKnown(path) ? [path] : [path, ANY_FILE];
    }
    // Declarations only describe a build, which may be made from any file.
    const aliased = aliasesOf(plain)
      .map(withoutEnding)
      .filter((path) => isKnown(path) && !described.has(path));
    return aliased.length > 0 || isBuiltin(specifier) || published.has(packageOf(specifier)) ? aliased : [ANY_FILE];
  };
  return {
    namesOf,
    loadedBy(path, text) {
      const code = text.replace(JSDOC, "");
      return [
        ...[...code.matchAll(IMPORT)].flatMap(([, specifier = ""]) => resolve(path, specifier)),
        ...[...code.replace(IMPORT, "").matchAll(NAMED_FILE)].map(
          ([, file = ""]) => `*/${posix.basename(withoutEnding(file))}`,
        ),
        ...(DYNAMIC.test(code) ? [ANY_FILE] : []),
      ];
    },
  };
}
