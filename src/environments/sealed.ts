// A sealed environment on disk: `env` and `src` are what set-up installed, and `cache` is what it compiled.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, lstat, mkdir, readFile, rename, utimes, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { hasCode, ifMissing } from "../core/errors.js";
import { folderOf } from "../core/paths.js";
import { bytesIn, sweep, temporaryFolder } from "../git/temporary.js";
import { INSIDE, type Mount } from "../sandbox/sandbox.js";
import { BUILD_CACHE } from "./package-manager.js";

/** Its time of change is the environment's last use. */
export const CONTENTS_FILE = "contents.json";

export interface Contents {
  /** Dependency folders inside the project, which are mounted read-only. */
  folders: string[];
  /** Folders within those that tools must be able to write to. */
  scratch: string[];
  files: string[];
  /** The steps of `setup` that turned out to build from the source. */
  builds: string[];
  has_cache: boolean;
  bytes: number;
}

export interface Sealed extends Contents {
  place: string;
}

export async function markUsed(place: string): Promise<void> {
  await utimes(join(place, CONTENTS_FILE), new Date(), new Date()).catch(ifMissing);
}

export function isSealed(place: string): boolean {
  return existsSync(join(place, CONTENTS_FILE));
}

/** Moves a whole folder into the cache in one step, so that nobody finds half of it. */
export async function seal(made: string, place: string, contents: Partial<Contents>): Promise<void> {
  const bytes = await bytesIn(made);
  await writeFile(join(made, CONTENTS_FILE), JSON.stringify({ ...contents, bytes }));
  // Another process may have sealed the same first.
  await rename(made, place).catch((error) => {
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  });
}

/** A folder of the cache. If it is not there, `fill` makes it. */
export async function sealedFolder(
  cacheFolder: string,
  name: string,
  fill: (made: string) => Promise<void>,
): Promise<string> {
  const place = join(cacheFolder, name);
  await markUsed(place);
  if (isSealed(place)) return place;
  await sweep(cacheFolder);
  await using work = await temporaryFolder(cacheFolder);
  const made = join(work.path, "made");
  await mkdir(made);
  await fill(made);
  await seal(made, place, {});
  return place;
}

export async function openSealed(place: string): Promise<Sealed | undefined> {
  await markUsed(place);
  const text = await readFile(join(place, CONTENTS_FILE), "utf8").catch(ifMissing);
  return text === undefined ? undefined : { ...JSON.parse(text), place };
}

/** Makes a folder in the copy, unless a file or link of the patch's is in the way: nothing is written through one. */
async function makeFolder(copy: string, folder: string): Promise<boolean> {
  if (folder === "") return true;
  if (!(await makeFolder(copy, folderOf(folder)))) return false;
  const present = await lstat(join(copy, folder)).catch(ifMissing);
  if (!present) await mkdir(join(copy, folder));
  return present?.isDirectory() ?? true;
}

/** What the copy already has stays. */
export async function addFile(from: string, copy: string, path: string): Promise<void> {
  if (!(await makeFolder(copy, folderOf(path))) || (await lstat(join(copy, path)).catch(ifMissing))) return;
  await cp(join(from, path), join(copy, path), { verbatimSymlinks: true });
}

export async function addInstalled(
  { place, folders, scratch, files, has_cache }: Sealed,
  copy: string,
): Promise<Mount[]> {
  await markUsed(place);
  // Beside the copy, in its throwaway folder. Inside it, seatbelt would move it away with the copy.
  const cache = `${copy}-build-cache`;
  await (has_cache ? promisify(execFile)("cp", ["-a", join(place, "cache"), cache]) : mkdir(cache));
  const mounts: Mount[] = [
    { source: join(place, "env"), target: INSIDE.environment },
    { source: cache, target: BUILD_CACHE, writable: true },
  ];
  for (const folder of folders) {
    if (!(await makeFolder(copy, folder))) continue;
    mounts.push(
      { source: join(place, "src", folder), target: posix.join(INSIDE.source, folder) },
      ...scratch
        .filter((path) => folderOf(path) === folder)
        .map((path) => ({ target: posix.join(INSIDE.source, path) })),
    );
  }
  for (const path of files) await addFile(join(place, "src"), copy, path);
  return mounts;
}
