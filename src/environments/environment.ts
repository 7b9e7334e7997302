// Dependencies are installed once, from the base, and then sealed: tests see them read-only.
import { join, posix } from "node:path";
import { ifUserError, type Notice } from "../core/errors.js";
import { hashJson } from "../core/hash.js";
import { VERSION } from "../core/package.js";
import type { EnvironmentRecord } from "../core/proof.js";
import { type TreeFiles, textsOf, treeFiles } from "../git/tree-files.js";
import { type Command, INSIDE, type Mount, type Sandbox } from "../sandbox/sandbox.js";
import { datedWarning } from "./dates.js";
import { evict } from "./eviction.js";
import { copyIgnored, ignoredFiles } from "./ignored-files.js";
import { BUILD_CACHE, type Host, type PackageManager, type Recipe } from "./package-manager.js";
import type { EnvironmentRequest } from "./request.js";
import { addInstalled, openSealed } from "./sealed.js";
import { prepareServices } from "./services/services.js";
import { setUp } from "./set-up.js";
import { unmetWarnings, upgradesFor } from "./toolchains/dependencies.js";
import type { ChosenTool, Downloads } from "./toolchains/tool.js";
import { workflowVersions } from "./toolchains/workflow-versions.js";

export interface Environment {
  /** The hash of all that it was made from. */
  key: string;
  /** The same for every commit with these dependencies and tags. */
  keyWithoutHistory: string;
  /** What every command that uses it needs. */
  command: Pick<Command, "toolchain" | "env" | "path">;
  /** Shell lines to run in each copy before its tests. */
  builds: string[];
  /** Where its tests run: each session has the project's services. */
  sandbox: Sandbox;
  record: EnvironmentRecord;
  warnings: Notice[];
  /** Set if services were detected and cannot be had. */
  missingServices?: Notice;
  /** Adds to a fresh copy what set-up made, and returns the mounts that complete it. An agent gets no ignored file. */
  addInstalled(copy: string, options?: { withoutIgnored: boolean }): Promise<Mount[]>;
}

/** Tools that we do not know keep their downloads in the home folder, so that is sealed for them. */
const NO_MANAGER: Recipe = {
  toolchain: { paths: [], bin: [], image: "buildpack-deps:stable" },
  version: "the system's programs",
  tools: [],
  setup: [],
  finish: [],
  builds: [],
  env: { HOME: BUILD_CACHE },
  path: [],
};
const OTHER_MANIFEST =
  /(^|\/)(Makefile|Gemfile(\.lock)?|pom\.xml|[^/]*\.(gradle(\.kts)?|csproj)|composer\.(json|lock))$/;

export function recipeFor(manager: PackageManager | undefined, files: TreeFiles, host: Host): Promise<Recipe> {
  return manager?.recipe(files, host) ?? Promise.resolve(NO_MANAGER);
}

/** What set-up reads, as far as can be told. */
async function inputsOf({ manager, config, trees }: EnvironmentRequest, files: TreeFiles): Promise<unknown> {
  const paths = files.paths.filter((path) => manager?.isManifest(path));
  const manifests = manager?.installInputs
    ? (await textsOf(files, paths)).map(({ path, text }) => [path, manager.installInputs?.(path, text)])
    : paths.map((path) => [path, files.oid(path)]);
  if (!config.setup) return manifests;
  const named = [
    ...config.setup.flatMap((line) => line.split(/[\s"'=;<>()]+/)),
    ...files.paths.filter((path) => OTHER_MANIFEST.test(path)),
  ];
  return [manifests, trees.checkout.root, named.map((path) => path && files.oid(path))];
}

/** Installs, or finds in the cache. */
async function install(request: EnvironmentRequest, machine: Host) {
  const { trees, tree, folder, config, sandbox, userEnv, warm = [] } = request;
  const files = await treeFiles(trees, tree, folder);
  const chosen: ChosenTool[] = [];
  const host: Host = { ...machine, onChosen: (tool) => chosen.push(tool) };
  const [recipe, ignored] = await Promise.all([
    recipeFor(request.manager, files, host),
    ignoredFiles(trees, config.copy),
  ]);
  const online = {
    toolchain: { ...recipe.toolchain, image: config.image ?? recipe.toolchain.image },
    env: { ...recipe.env, ...config.env },
    path: recipe.path.map((each) => posix.resolve(INSIDE.source, folder, each)),
  };
  const command = { ...online, env: { ...recipe.offlineEnv, ...online.env } };
  const steps = {
    before: recipe.tools,
    own: config.setup,
    after: [...(config.setup ? [] : recipe.setup), ...warm, ...recipe.finish],
  };
  const history = await trees.history();
  const sealedKey = hashJson([
    // Set-up may take the package's version from a tag. With the commit here, each commit would install afresh.
    history?.tags.map(({ ref, commit }) => [ref, commit, commit === history.commit]) ?? [],
    VERSION,
    sandbox.name,
    folder,
    recipe.version,
    online,
    steps,
    recipe.inputs,
    await inputsOf(request, files),
  ]);
  const place = join(request.cacheFolder, sealedKey);
  let sealed = await openSealed(place);
  if (!sealed) {
    sealed = await setUp({ ...request, steps, online, offline: command, ignored }, place);
    await evict(request.cacheFolder, userEnv);
  }
  const builds = [...sealed.builds, ...(config.build ?? recipe.builds)];
  const asked = (await recipe.askedByInstalled?.(join(place, "src", folder), join(place, "env"))) ?? [];
  return {
    key: hashJson([sealedKey, history, builds, ignored]),
    keyWithoutHistory: hashJson([sealedKey, builds, ignored]),
    command,
    builds,
    sealed,
    ignored,
    chosen,
    asked,
    recipe,
  };
}

function recordOf(chosen: readonly ChosenTool[], image: string, asOf: string | undefined): EnvironmentRecord {
  const tools = chosen.map(({ name, version = "", origin }): EnvironmentRecord["tools"][number] =>
    origin === "machine" || origin === "conda-forge"
      ? { name, version, origin }
      : { name, version: image, origin: "image" },
  );
  const distinct = new Map(tools.map((tool) => [`${tool.name} ${tool.version}`, tool]));
  return { tools: [...distinct.values()], ...(asOf && { dependencies_as_of: asOf }) };
}

/** Throws a `UserError` if set-up fails. */
export async function prepareEnvironment(request: EnvironmentRequest): Promise<Environment> {
  const { trees, tree, folder, config, sandbox, cacheFolder, progress, signal, options, asOf } = request;
  const downloads: Downloads = {
    cacheFolder,
    progress,
    signal,
    policy: options?.no_download ? "forbidden" : "allowed",
  };
  const host = {
    env: request.userEnv,
    folder: join(trees.checkout.root, folder),
    usesImage: sandbox.name === "docker",
    stated: config.toolchains,
    tested: await workflowVersions(await treeFiles(trees, tree)),
    downloads,
    asOf,
  };
  const first = await install(request, host);
  const further = upgradesFor(first.chosen, first.asked);
  // If no later toolchain can be had, a warning says what the first does not meet.
  const upgraded = further.length > 0 ? await install(request, { ...host, further }).catch(ifUserError) : undefined;
  const { key, keyWithoutHistory, command, builds, sealed, ignored, chosen, asked, recipe } = upgraded ?? first;
  const services = await prepareServices(sandbox, host, { ...request, files: await treeFiles(trees, tree) });
  return {
    key: services.identity ? hashJson([key, services.identity]) : key,
    keyWithoutHistory: hashJson([keyWithoutHistory, services.identity]),
    command,
    builds,
    sandbox: services.sandbox,
    record: recordOf([...chosen, ...services.chosen], command.toolchain.image, asOf),
    warnings: [...unmetWarnings(chosen, asked), ...services.warnings, ...(asOf ? [datedWarning(asOf)] : [])],
    missingServices: services.missing,
    async addInstalled(copy, options) {
      if (!options?.withoutIgnored) await copyIgnored(trees, ignored, copy);
      await recipe.fitToCache?.(join(copy, folder), join(sealed.place, "cache"));
      return addInstalled(sealed, copy);
    },
  };
}
