// What the JavaScript runners' settings say, read without running them.
import { posix } from "node:path";
import picomatch from "picomatch";
import type { Node } from "web-tree-sitter";
import { isNamed, joinPaths } from "../../../core/paths.js";
import { dig, readYaml, stringsOf } from "../../../environments/manifests.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { textsOf } from "../../../git/tree-files.js";
import type { Runner } from "../../../project/runner.js";
import { fieldText, languageOf, withSyntax } from "../../../syntax/parse.js";
import { tokensOf } from "../../../syntax/source-text.js";
import { declaredIn, readPackageJson } from "../managers/package-json.js";

export const CODE = /\.[cm]?[jt]sx?$/;
const RUNNER_PACKAGES = [
  "vitest",
  "jest",
  "expect",
  "chai",
  "@jest/globals",
  "mocha",
  "ava",
  "tape",
  "jasmine",
  "uvu",
  "tap",
];
/** Tests are compiled with these. */
export const TRANSFORMS = /(^|\/)(babel\.config\.\w+|\.babelrc(\.\w+)?|\.swcrc)$/;

const keyOf = (node: Node | null) => (node?.type === "pair" ? fieldText(node, "key").replace(/["']/g, "") : "");

/** Settings in any format as code. Of package.json, only `section` counts. */
function asCode(path: string, text: string, section: string): string {
  if (CODE.test(path)) return text;
  if (isNamed(path, "package.json")) return `(${JSON.stringify(readPackageJson(text)[section] ?? {})})`;
  return `(${/\.jsonc?$/.test(path) ? text : JSON.stringify(readYaml(text) ?? {})}\n)`;
}

/** The strings that settings files give to these keys, outside their coverage settings. */
export async function settingsNamed(
  files: TreeFiles,
  paths: readonly string[],
  keys: RegExp,
  section = "jest",
): Promise<string[]> {
  const found = (await textsOf(files, paths)).map(({ path, text }) => {
    return withSyntax("typescript", asCode(path, text, section), (root) =>
      root
        .descendantsOfType("pair")
        .filter(
          (pair) =>
            keys.test(keyOf(pair)) && !/^(coverage|optimizeDeps|deps)$/.test(keyOf(pair.parent?.parent ?? null)),
        )
        .filter((pair) => keyOf(pair) !== "include" || /^(test|typecheck)$/.test(keyOf(pair.parent?.parent ?? null)))
        .flatMap((pair) => pair.childForFieldName("value")?.descendantsOfType("string") ?? [])
        .map((literal) => literal.text.slice(1, -1).replaceAll("\\\\", "\\").replace("<rootDir>/", "")),
    );
  });
  return (await Promise.all(found)).flat();
}

/** Empty if it is no valid expression. */
export function regExpOf(source: string): RegExp[] {
  try {
    return [new RegExp(source)];
  } catch {
    return [];
  }
}

export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map((glob) => joinPaths(glob));
  return picomatch(wanted.filter(Boolean), { dot: true });
}

/** The tracked files that these module names stand for. */
export function resolveModules(files: TreeFiles, names: readonly string[]): string[] {
  const endings = ["", ".js", ".ts", ".mjs", ".cjs", ".tsx", "/index.js", "/index.ts"];
  return names.flatMap(
    (name) => endings.map((ending) => joinPaths(name + ending)).find((path) => files.has(path)) ?? [],
  );
}

/** A settings file's code without its comments, its layout and the properties that cannot bear on a test. */
export async function codeOf(path: string, text: string, unrelated = /^$/): Promise<string> {
  const language = languageOf(path);
  if (!language) return text.replace(/\s+/g, "");
  return withSyntax(language, text, (root) =>
    tokensOf(root, (node) => node.type === "pair" && unrelated.test(keyOf(node))),
  );
}

/** What steers any of the runners: whatever could stand in for one, or for its assertions. */
export function commonConfiguration(path: string, text: string): string {
  if (/(^|\/)node_modules\//.test(path) && !/(^|\/)(tests?|fixtures|__\w+__)\//.test(path)) return text;
  const name = posix.basename(path);
  if (name.startsWith(".nycrc")) return stringsOf(dig(readYaml(text), "require")).join(" ");
  if (name === ".npmrc") return (text.match(/^\s*(node-options|script-shell)\b.*/gm) ?? []).join("\n");
  if (/^[tj]sconfig.*\.json$/.test(name))
    return (text.match(/"(node:\w+|assert|vitest|chai|expect|@jest\/\w+|\*)[^"]*"\s*:\s*\[[^\]]*/g) ?? []).join("\n");
  if (name !== "package.json") return "";
  const manifest = readPackageJson(text);
  const isAliased = (runner: string) =>
    /^(npm|file|link|git\S*|https?|github):|\//.test(String(dig(declaredIn(manifest), runner) ?? ""));
  return RUNNER_PACKAGES.filter((runner) => manifest.name === runner || isAliased(runner)).join(" ");
}

/** For a runner with settings files and a section in package.json. The `unrelated` keys cannot bear on a test. */
export function configurationOf(settings: RegExp, section: string, unrelated = /^$/): Runner["configurationIn"] {
  const asJson = (value: unknown) => JSON.stringify(value, (key, inner) => (unrelated.test(key) ? undefined : inner));
  return async (path, text) => {
    if (TRANSFORMS.test(path)) return codeOf(path, text);
    if (settings.test(path)) {
      const data = CODE.test(path) ? undefined : readYaml(text);
      return typeof data === "object" && data ? asJson(data) : codeOf(path, text, unrelated);
    }
    const { [section]: own, babel } = readPackageJson(isNamed(path, "package.json") ? text : "{}");
    return (own || babel ? asJson([own, babel]) : "") + commonConfiguration(path, text);
  };
}
