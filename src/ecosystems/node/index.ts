import { posix } from "node:path";
import { joinPaths } from "../../core/paths.js";
import { filesIn, type TreeFiles } from "../../git/tree-files.js";
import type { Ecosystem } from "../../project/ecosystem.js";
import { nodeBehaviour } from "./behaviour/index.js";
import { nodeCommands } from "./commands.js";
import { nodeInstall } from "./install.js";
import { bun, npm, pnpm, yarn } from "./managers/managers.js";
import { inBuildOrder, workspaceMembers } from "./managers/workspaces.js";
import { nodeModules } from "./modules.js";
import { nodeMutation } from "./mutation.js";
import { ava } from "./runners/ava.js";
import { bunTest } from "./runners/bun.js";
import { jasmine } from "./runners/jasmine.js";
import { jest } from "./runners/jest.js";
import { mocha } from "./runners/mocha.js";
import { nodeTest } from "./runners/node-test.js";
import { playwright } from "./runners/playwright.js";
import { tap } from "./runners/tap.js";
import { tape } from "./runners/tape.js";
import { uvu } from "./runners/uvu.js";
import { vitest } from "./runners/vitest.js";
import { nodeSyntax } from "./syntax/index.js";

const known = new WeakMap<TreeFiles, Map<string, Promise<string[]>>>();

/** Asked once for each package, in a workspace that may have hundreds. */
function members(files: TreeFiles, folder: string): Promise<string[]> {
  const byFolder = known.get(files) ?? new Map<string, Promise<string[]>>();
  const found =
    byFolder.get(folder) ??
    workspaceMembers(filesIn(files, folder)).then((all) =>
      inBuildOrder(all).map((each) => joinPaths(folder, each.folder)),
    );
  known.set(files, byFolder.set(folder, found));
  return found;
}

export const node: Ecosystem = {
  name: "node",
  files: {
    extensions: ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte"],
    manifest: /^package\.json$/,
    locks: /(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/,
    needsNoManifest: true,
    tooling: /(^|\/)([^/]*\.config\.\w+|[^/]*\.d\.ts)$/,
    loadedByRunners: /\.config\./,
    settings: /\.config\.|^\.mocharc\.|^(package\.json|\.taprc|bunfig\.toml)$/,
  },
  managers: [pnpm, yarn, bun, npm],
  install: nodeInstall,
  runners: [vitest, jest, nodeTest, mocha, ava, tape, jasmine, uvu, tap, bunTest, playwright],
  commands: nodeCommands,
  packages: { members, holds: async (files, outer, inner) => (await members(files, outer)).includes(inner) },
  imports: {
    of: (names) => [
      `(from|import|require)[ (]*["']${names}(/[^"']*)?["']\\)?;?\\s*$|(require|import)\\(["']${names}["'/]`,
    ],
    modules: nodeModules,
    moduleOf: (path) => (posix.parse(path).name === "index" ? posix.basename(posix.dirname(path)) : undefined),
    ignored: ["*eslint*", "*prettier*", "*commitlint*", "*stylelint*"],
  },
  failures: {
    assertion:
      /AssertionError|ERR_ASSERTION|^(Error: )?expect\(|^Expected |^(Difference|Value is not)|\bshould (be|not|throw)\b/m,
    missingDependency: /Cannot find (module|package)|Failed to (resolve|load)|MODULE_NOT_FOUND/,
    missingProgram:
      /could not determine executable to run|Missing script|Command "[^"]+" not found|Couldn't find a script named|npm (ERR!|error) (code (ENOTCACHED|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|ENETUNREACH)|canceled)/,
  },
  syntax: nodeSyntax,
  mutation: nodeMutation,
  behaviour: nodeBehaviour,
};
