// Dependencies are installed once, from the base, and then sealed: tests see them read-only.
import { existsSync } from "node:fs";
import { cp, lstat, mkdir, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { Config } from "../core/config.js";
import { hasCode, ifMissing, UserError } from "../core/errors.js";
import { hashJson } from "../core/hash.js";
import { VERSION } from "../core/package.js";
import type { Progress } from "../core/run.js";
import { redact } from "../core/secrets.js";
import { lastLines } from "../core/text.js";
import { writeCopy } from "../git/copy.js";
import { temporaryFolder } from "../git/temporary.js";
import { treeFiles } from "../git/tree-files.js";
import type { Trees } from "../git/trees.js";
import { type Command, DEFAULT_LIMITS, INSIDE, type Mount, type Sandbox } from "../sandbox/sandbox.js";
import type { PackageManager } from "./package-manager.js";
import { networkSettings } from "./registries.js";

export interface EnvironmentRequest {
  trees: Trees;
  tree: string;
  folder: string;
  /** Undefined for a project that only `repopilot.yaml` describes. */
  manager?: PackageManager;
  config: Config;
  sandbox: Sandbox;
  /** Where sealed environments are kept. */
  cacheFolder: string;
  userEnv: NodeJS.ProcessEnv;
  progress: Progress;
  signal: AbortSignal;
}

export interface Environment {
  /** The hash of all that it was made from. */
  key: string;
  /** What every command that uses it needs. */
  command: Pick<Command, "toolchain" | "env" | "path">;
  /** Adds to a fresh copy what set-up made, and returns the mounts that complete it. */
  furnish(copy: string): Promise<Mount[]>;
}

/** Throws a `UserError` if set-up fails. */
export async function prepareEnvironment(request: EnvironmentRequest): Promise<Environment> {
  const { trees, tree, folder, manager, config, sandbox } = request;
  if (!manager)
    throw new UserError("no-package-manager", "No package manager fits this project.", "See `repopilot doctor`.");
  const files = await treeFiles(trees, tree, folder);
  const recipe = await manager.recipe(files, { env: request.userEnv, folder: trees.checkout.root });
  const setup = config.setup?.map((line) => ["sh", "-c", line]) ?? recipe.setup;
  const command = { toolchain: recipe.toolchain, env: { ...recipe.env, ...config.env }, path: recipe.path };
  const manifests = files.paths.filter(manager.isManifest).map((path) => [path, files.oid(path)]);
  const key = hashJson([VERSION, sandbox.name, folder, recipe.version, command, setup, manifests]);
  const sealed = join(request.cacheFolder, key);
  if (!existsSync(sealed)) await build(request, setup, command, sealed);
  return { key, command, furnish: (copy) => furnish(sealed, copy) };
}

async function build(
  request: EnvironmentRequest,
  setup: string[][],
  command: Environment["command"],
  sealed: string,
): Promise<void> {
  const { trees, tree, sandbox, signal } = request;
  await using work = await temporaryFolder(request.cacheFolder);
  const made = join(work.path, "made");
  await mkdir(join(made, "env"), { recursive: true });
  await writeCopy(trees, tree, join(made, "src"));
  const network = networkSettings(request.userEnv);
  const mounts = [
    { source: join(made, "src"), target: INSIDE.source, writable: true },
    { source: join(made, "env"), target: INSIDE.environment, writable: true },
    ...network.mounts,
  ];
  for (const argv of setup) {
    request.progress(`Installing dependencies with ${request.manager?.name}`);
    const place = { cwd: posix.join(INSIDE.source, request.folder), env: { ...network.env, ...command.env }, mounts };
    const { code, output } = await sandbox.run({
      ...command,
      ...place,
      argv,
      network: true,
      limits: DEFAULT_LIMITS,
      signal,
    });
    if (code === 0) continue;
    const hint =
      "Check that the base installs, and that its registry can be reached. `setup` in repopilot.yaml overrides this step.";
    throw new UserError(
      "setup-failed",
      redact(`Set-up failed at \`${argv.join(" ")}\`:\n${lastLines(output, 15)}`),
      hint,
    );
  }
  await keepOnlyAdditions(join(made, "src"), new Set([".git", ...(await trees.list(tree)).keys()]));
  // Another process may have sealed the same environment first.
  await rename(made, sealed).catch((error) => {
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  });
}

async function keepOnlyAdditions(root: string, tracked: ReadonlySet<string>, folder = ""): Promise<void> {
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const path = posix.join(folder, entry.name);
    if (tracked.has(path) || entry.name === "__pycache__") await rm(join(root, path), { recursive: true });
    else if (entry.isDirectory() && entry.name !== "node_modules") await keepOnlyAdditions(root, tracked, path);
  }
}

async function furnish(sealed: string, copy: string): Promise<Mount[]> {
  const mounts: Mount[] = [{ source: join(sealed, "env"), target: INSIDE.environment }];
  const visit = async (folder: string): Promise<void> => {
    for (const entry of await readdir(join(sealed, "src", folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      const [source, target] = [join(sealed, "src", path), join(copy, path)];
      // What the copy has stays, and nothing is written through a link of the patch's.
      const present = await lstat(target).catch(ifMissing);
      if (present && !(present.isDirectory() && entry.isDirectory())) continue;
      if (entry.isDirectory() && entry.name === "node_modules") {
        await mkdir(target, { recursive: true });
        mounts.push({ source, target: posix.join(INSIDE.source, path) });
      } else if (entry.isDirectory()) {
        await visit(path);
      } else {
        await mkdir(dirname(target), { recursive: true });
        await cp(source, target, { verbatimSymlinks: true });
      }
    }
  };
  await visit("");
  return mounts;
}
