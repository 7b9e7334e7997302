// What set-up builds from the base is thrown away, so each copy builds what its tests need.

import { posix } from "node:path";
import { unique } from "../../../core/collections.js";
import { joinPaths } from "../../../core/paths.js";
import { inFolder, optional, shellLine } from "../../../core/shell.js";
import { escapeRegExp } from "../../../core/text.js";
import { entriesOf } from "../../../environments/manifests.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { filesIn, textsOf } from "../../../git/tree-files.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { declaredIn, type PackageJson } from "./package-json.js";
import { inBuildOrder, type Package } from "./workspaces.js";

const GENERATES = /\b(generate|codegen|gen|sync|prepare|compile|peggy|protoc)\b/;
const TEST_CODE = /(^|\/)(tests?|__tests__|specs?)\/.*\.[cm]?[jt]sx?$|(^|[/.])(test|spec)\.[cm]?[jt]sx?$/;

const leaves = (value: unknown): string[] =>
  typeof value === "string" ? [value] : entriesOf(value).flatMap(([, inner]) => leaves(inner));

/** The top folders that a package's entry points lie in, of those that git does not have. */
function outputFolders(files: TreeFiles, { main, module, exports, bin }: PackageJson): string[] {
  const tops = unique(
    [main, module, exports, bin].flatMap(leaves).map((entry) => joinPaths(entry).split("/")[0] ?? ""),
  );
  const isTracked = (top: string) =>
    files.paths.some((path) => path === top || path.startsWith(`${top}/`) || path === `${top}.js`);
  return tops.filter((top) => top !== "" && !top.includes("*") && !isTracked(top));
}

/** Whether a mock, or an alias to its source, is what tests get when they import the package by its name. */
async function isRedirected(files: TreeFiles, name: string): Promise<boolean> {
  const own = escapeRegExp(name);
  const mock = new RegExp(`(^|/)__mocks__/${own}\\.\\w+$`);
  const alias = new RegExp(`[\\^"' ]${own}\\$?["'/]?[:,].*["'/]src["'/]`);
  const settings = await textsOf(
    files,
    files.paths.filter((path) => /^(vite|vitest|jest)\.config\.\w+$/.test(path)),
  );
  return files.paths.some((path) => mock.test(path)) || settings.some(({ text }) => alias.test(text));
}

async function testsUseOutput(files: TreeFiles, manifest: PackageJson, outputs: readonly string[]): Promise<boolean> {
  const name = manifest.name && !(await isRedirected(files, manifest.name)) ? manifest.name : "\0";
  const built = `(\\.\\.?/)*(${outputs.map(escapeRegExp).join("|")})["'/]`;
  const itself = `(from|require\\(|import\\(?)\\s*["'](\\.\\.(/\\.\\.)*/?["']|${escapeRegExp(name)}["'/])`;
  const pattern = new RegExp(`["']${built}|${itself}`);
  const tests = await textsOf(
    files,
    files.paths.filter((path) => TEST_CODE.test(path)),
  );
  return tests.some(({ text }) => pattern.test(text));
}

async function scriptsToRun(root: TreeFiles, { folder, manifest }: Package, isShared: boolean): Promise<string[]> {
  const files = filesIn(root, folder);
  const { scripts } = manifest;
  const outputs = outputFolders(files, manifest);
  const isNeeded = outputs.length > 0 && (isShared || (await testsUseOutput(files, manifest, outputs)));
  const build = isNeeded ? ["build", "compile", "prepare", "prepack"].find((name) => scripts[name]) : undefined;
  const generators = ["postinstall", "prepare"].filter((name) => GENERATES.test(scripts[name] ?? ""));
  return unique([...generators, ...(build ? [build] : [])]);
}

/** `packages` are the workspace's members and its root. */
export async function nodeBuilds(files: TreeFiles, packages: readonly Package[], program: string): Promise<string[]> {
  const steps = inBuildOrder(packages).map(async (one) => {
    const { name = "" } = one.manifest;
    // A root's tests may import any member without declaring it.
    const isShared =
      one.folder !== "" &&
      (packages.some(({ manifest }) => name in declaredIn(manifest)) || !one.manifest.scripts.test);
    const lines = (await scriptsToRun(files, one, isShared && name !== "")).map((script) =>
      shellLine(program, "run", script),
    );
    const addon = files.has(joinPaths(one.folder, "binding.gyp"));
    const headers = '--nodedir="$(dirname "$(dirname "$(command -v node)")")"';
    return [...(addon ? [`npm exec --offline ${headers} -c 'node-gyp rebuild'`] : []), ...lines].map((line) =>
      optional(inFolder(one.folder, line)),
    );
  });
  return (await Promise.all(steps)).flat();
}

/** Yarn and pnpm install a copy of a `file:` folder, which would stay the base's. */
export function relinkFolders(files: TreeFiles, packages: readonly Package[]): string[] {
  return packages.flatMap(({ folder, manifest }) =>
    Object.entries(declaredIn(manifest)).flatMap(([name, version]) => {
      const target = joinPaths(folder, version.replace(/^file:/, ""));
      if (!/^(file:|\.\.?\/)/.test(version) || !files.has(joinPaths(target, "package.json"))) return [];
      const link = joinPaths(folder, "node_modules", name);
      const to = posix.join(posix.relative(`/${posix.dirname(link)}`, "/"), target);
      return [
        [
          shellLine("rm", "-rf", link),
          shellLine("mkdir", "-p", posix.dirname(link)),
          shellLine("ln", "-s", to, link),
        ].join(" && "),
      ];
    }),
  );
}

/** `vitest --typecheck` has tsc write inside Vitest's own package, which tests see read-only. The folder varies. */
export function redirectBuildInfo(packages: readonly Package[]): string[] {
  const line = [
    `dist="$(node -p 'path.dirname(require.resolve("vitest/package.json"))')/dist" && test -d "$dist" &&`,
    `for each in "$dist"/ "$dist"/*/; do ln -sf ${INSIDE.home}/vitest.tsbuildinfo "$each"tsconfig.tmp.tsbuildinfo; done`,
  ].join(" ");
  return packages
    .filter(({ manifest }) => "vitest" in declaredIn(manifest))
    .map(({ folder }) => optional(inFolder(folder, line)));
}
