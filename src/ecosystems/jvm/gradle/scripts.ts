// What Gradle's scripts say, as far as their text tells.
import { joinPaths } from "../../../core/paths.js";
import { dig, entriesOf, readToml } from "../../../environments/manifests.js";
import type { Dependency } from "../../../environments/package-manager.js";
import type { TreeFiles } from "../../../git/tree-files.js";

const STRING_OR_COMMENT = /("""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\/\*[\s\S]*?\*\/|\/\/.*/g;
const OWN_VERSION = /^(version|VERSION_NAME)\s*=?\s*["']?\d[\w.+-]*["']?$/;

export const isScript = (path: string) => /\.gradle(\.kts)?$/.test(path);

export function isBuildFile(path: string): boolean {
  const isOthers =
    /(^|\/)(buildSrc|build-logic)\/|(^|\/)(gradle\/[^/]*\.(toml|properties|xml)|gradle-wrapper\.properties|gradle\.(properties|lockfile))$/;
  return (
    (isScript(path) || isOthers.test(path)) &&
    !/\.md$|(^|\/)src\/\w+\/resources\/.*gradle(\.kts|\.properties)?$/.test(path)
  );
}

export function scriptIn(files: TreeFiles, name: "build" | "settings", folder = ""): string | undefined {
  return [`${name}.gradle`, `${name}.gradle.kts`]
    .map((each) => joinPaths(folder, each))
    .find((path) => files.has(path));
}

/** A script is a program, so all of it counts but its comments and the project's own version. */
export function steeringOf(path: string, text: string): string {
  const code = isScript(path) ? text.replace(STRING_OR_COMMENT, "$1") : text.replace(/^\s*#.*/gm, "");
  const lines = code.split("\n").filter((line) => !OWN_VERSION.test(line.trimEnd()));
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
}

export function dependenciesIn(path: string, text: string): Dependency[] {
  const catalog = path.endsWith(".toml") ? readToml(text) : {};
  const listed = ["versions", "libraries", "plugins"].flatMap((table) => entriesOf(dig(catalog, table)));
  const written = isScript(path)
    ? [...steeringOf(path, text).matchAll(/["']([\w.-]+):([\w.-]+)(?::([^"'\s]+))?["']/g)]
    : [];
  return [
    ...listed.map(([name, entry]) => ({ name, version: JSON.stringify(entry), imports: [name] })),
    ...written.map(([, group = "", artifact, version = ""]) => ({
      name: `${group}:${artifact}`,
      version,
      imports: [group],
    })),
  ].map((each) => ({ ...each, needed: true }));
}
