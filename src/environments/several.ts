import { join, posix } from "node:path";
import { unique } from "../core/collections.js";
import { isWithin, joinPaths } from "../core/paths.js";
import { inFolder } from "../core/shell.js";
import { filesIn } from "../git/tree-files.js";
import type { PackageManager, Recipe } from "./package-manager.js";
import { joinToolchains } from "./toolchains/provide.js";

export interface Installation {
  folder: string;
  manager: PackageManager;
}

/** Projects in several folders or languages, set up as one. */
export function severalManagers(installations: readonly Installation[]): PackageManager {
  const ownerOf = (path: string) =>
    installations.find(({ folder, manager }) => isWithin(path, folder) && manager.isManifest(path))?.manager;
  return {
    name: unique(installations.map(({ manager }) => manager.name)).join(" and "),
    isManifest: (path) => ownerOf(path) !== undefined,
    dependencies: (path, text) => ownerOf(path)?.dependencies(path, text) ?? [],
    resolvesAsOf: (files) =>
      installations.some(({ folder, manager }) => manager.resolvesAsOf?.(filesIn(files, folder))),

    async recipe(files, host) {
      const recipes = await Promise.all(
        installations.map(async ({ folder, manager }) => {
          const own = filesIn(files, folder);
          const asOf = manager.resolvesAsOf?.(own) ? host.asOf : undefined;
          return { ...(await manager.recipe(own, { ...host, asOf, folder: join(host.folder, folder) })), folder };
        }),
      );
      const all = (pick: (recipe: Recipe & { folder: string }) => string[]) => unique(recipes.flatMap(pick));
      const steps = (kind: "tools" | "setup" | "finish" | "builds") =>
        all((recipe) => recipe[kind].map((line) => inFolder(recipe.folder, line)));
      return {
        toolchain: joinToolchains(recipes.map(({ toolchain }) => toolchain)),
        version: all(({ version }) => [version]).join(", "),
        tools: steps("tools"),
        setup: steps("setup"),
        finish: steps("finish"),
        builds: steps("builds"),
        env: Object.assign({}, ...recipes.map(({ env }) => env)),
        offlineEnv: Object.assign({}, ...recipes.map(({ offlineEnv }) => offlineEnv)),
        path: all(({ folder, path }) => path.map((each) => (posix.isAbsolute(each) ? each : joinPaths(folder, each)))),
        inputs: recipes.map(({ inputs }) => inputs),
        async fitToCache(root, cache) {
          for (const each of recipes) await each.fitToCache?.(join(root, each.folder), cache);
        },
        askedByInstalled: async (root, environment) =>
          (
            await Promise.all(
              recipes.map((each) => each.askedByInstalled?.(join(root, each.folder), environment) ?? []),
            )
          ).flat(),
      };
    },
  };
}
