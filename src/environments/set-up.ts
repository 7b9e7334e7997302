import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { UserError } from "../core/errors.js";
import { packagePath } from "../core/package.js";
import { redact } from "../core/secrets.js";
import { firstLine, lastLines } from "../core/text.js";
import { writeCopy } from "../git/copy.js";
import { temporaryFolder } from "../git/temporary.js";
import { type Command, DEFAULT_LIMITS, type Exit, INSIDE, type Mount } from "../sandbox/sandbox.js";
import { additionsIn, looksBuilt } from "./additions.js";
import { copyIgnored, type IgnoredFile } from "./ignored-files.js";
import { BUILD_CACHE } from "./package-manager.js";
import { networkSettings } from "./registries.js";
import type { EnvironmentRequest } from "./request.js";
import { addInstalled, type Contents, openSealed, type Sealed, seal } from "./sealed.js";

interface Job extends EnvironmentRequest {
  /** `own` are the project's `setup` lines. */
  steps: { before: string[]; own?: string[]; after: string[] };
  online: Pick<Command, "toolchain" | "env" | "path">;
  offline: Job["online"];
  ignored: IgnoredFile[];
}

function runLine(job: Job, line: string, mounts: Mount[], network: boolean): Promise<Exit> {
  const settings = network ? networkSettings(job.userEnv, job.installRules) : { env: {}, mounts: [] };
  const command = network ? job.online : job.offline;
  const limits = { ...DEFAULT_LIMITS, ...job.config.limits };
  return job.sandbox.run({
    ...command,
    argv: ["sh", "-c", line],
    cwd: posix.join(INSIDE.source, job.folder),
    env: { CI: "1", ...settings.env, ...command.env },
    mounts: [...mounts, { source: packagePath("dist/assets"), target: INSIDE.assets }, ...settings.mounts],
    network,
    // A project's limits are sized for its tests, which can need far less than installing does.
    limits: {
      ...limits,
      seconds: Math.max(limits.seconds, 2 * DEFAULT_LIMITS.seconds),
      memory_mb: Math.max(limits.memory_mb, DEFAULT_LIMITS.memory_mb),
      processes: Math.max(limits.processes, DEFAULT_LIMITS.processes),
    },
    signal: job.signal,
  });
}

function failure(line: string, { limit, output }: Exit): UserError {
  const what = limit ? `reached its ${limit} limit` : "failed";
  const hint = limit
    ? "Raise it under `limits` in repopilot.yaml."
    : "Check that the base installs, and that its registry can be reached. To install it in another way, commit a repopilot.yaml with:\nsetup: THAT COMMAND";
  return new UserError(
    "setup-failed",
    redact(`Set-up ${what} at \`${firstLine(line)}\`:\n${lastLines(output, 15).slice(-3000)}`),
    hint,
  );
}

/** `npm ci && npm run build` is an install and a build. A line whose parts may share the shell's state stays whole. */
function partsOf(line: string): string[] {
  return /["'`$();|{\n]|(^|\s)(cd|export|source|set|\.)\s|(^|&& *)\w+=\S* *(&&|$)/.test(line)
    ? [line]
    : line.split("&&").map((part) => part.trim());
}

/** Runs every step, and returns the files that each of the project's own steps made. */
async function install(job: Job, work: string, known: ReadonlySet<string>): Promise<Map<string, string[]>> {
  const mounts = [
    { source: join(work, "base"), target: INSIDE.source },
    { source: join(work, "made/env"), target: INSIDE.environment },
    { source: join(work, "made/cache"), target: BUILD_CACHE },
    { source: join(work, "home"), target: INSIDE.home },
  ].map((mount) => ({ ...mount, writable: true }));
  const run = async (line: string) => {
    job.progress(`Setting up${job.manager ? ` with ${job.manager.name}` : ""}`);
    const exit = await runLine(job, line, mounts, true);
    if (exit.code !== 0 || exit.limit) throw failure(line, exit);
  };
  const products = new Map<string, string[]>();
  for (const line of job.steps.before) await run(line);
  for (const line of job.steps.own?.flatMap(partsOf) ?? []) {
    const earlier = new Set([...products.values()].flat());
    await run(line);
    const made = (await additionsIn(join(work, "base"), known, job.installRules)).products.filter(
      (path) => !earlier.has(path),
    );
    if (made.length > 0) products.set(line, made);
  }
  for (const line of job.steps.after) await run(line);
  return products;
}

/** Whether a step works as tests would run it: in a fresh copy, with no network. */
async function worksOffline(job: Job, sealed: Sealed, line: string, work: string): Promise<boolean> {
  await using trial = await temporaryFolder(work);
  const copy = join(trial.path, "src");
  await writeCopy(job.trees, job.tree, copy);
  await copyIgnored(job.trees, job.ignored, copy);
  const mounts = [{ source: copy, target: INSIDE.source, writable: true }, ...(await addInstalled(sealed, copy))];
  return (
    (await runLine(job, [...sealed.builds, line].map((each) => `(${each}\n)`).join(" && "), mounts, false)).code === 0
  );
}

async function keep(work: string, paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    await mkdir(dirname(join(work, "made/src", path)), { recursive: true });
    await rename(join(work, "base", path), join(work, "made/src", path));
  }
}

/** Installs into a new folder, and moves that to `place` once it is whole. Throws a `UserError` if a step fails. */
export async function setUp(job: Job, place: string): Promise<Sealed> {
  const { trees, tree, steps } = job;
  await using temporary = await temporaryFolder(job.cacheFolder);
  const [work, made] = [temporary.path, join(temporary.path, "made")];
  for (const folder of ["made/env", "made/cache", "base", "home"]) await mkdir(join(work, folder), { recursive: true });
  if ([steps.before, steps.own ?? [], steps.after].flat().length > 0) {
    await writeCopy(trees, tree, join(work, "base"));
    await copyIgnored(trees, job.ignored, join(work, "base"));
  }
  const known = new Set([...(await trees.list(tree)).keys(), ...job.ignored.map(({ path }) => path)]);
  const products = await install(job, work, known);
  const {
    folders,
    scratch,
    bookkeeping,
    products: left,
  } = await additionsIn(join(work, "base"), known, job.installRules);
  await keep(work, [...folders, ...bookkeeping]);
  for (const path of scratch) {
    await rm(join(made, "src", path), { recursive: true, force: true });
    await mkdir(join(made, "src", path));
  }
  const has_cache = (await readdir(join(made, "cache"))).length > 0;
  const contents: Contents = { folders, scratch, files: bookkeeping, builds: [], has_cache, bytes: 0 };
  // A step that needs no network made its files from the source, so each copy makes its own. Others are downloads.
  for (const [line, paths] of products) {
    if (await worksOffline(job, { ...contents, place: made }, line, work)) contents.builds.push(line);
    else {
      const downloads = paths.filter((path) => !looksBuilt(path) && left.includes(path));
      await keep(work, downloads);
      contents.files = [...contents.files, ...downloads];
    }
  }
  await seal(made, place, contents);
  return (await openSealed(place)) ?? { ...contents, place };
}
