import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { hasCode, ifMissing } from "../core/errors.js";

export interface TemporaryFolder extends AsyncDisposable {
  path: string;
}

/** The name holds our process ID, so that `sweep` can tell what a killed process left. */
export async function temporaryFolder(parent: string): Promise<TemporaryFolder> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const path = await mkdtemp(join(parent, `${process.pid}-`));
  return { path, [Symbol.asyncDispose]: () => removeFolder(path) };
}

/** Also removes what tests made read-only, and is several times quicker than `fs.rm` on a large tree. */
export async function removeFolder(path: string): Promise<void> {
  const script = 'rm -rf -- "$0" 2>/dev/null || { chmod -R u+rwX "$0"; rm -rf -- "$0"; }';
  await promisify(execFile)("/bin/sh", ["-c", script, path]);
}

/** Moves it into a temporary folder first, so that nobody finds half of it. */
export async function discardFolder(path: string, temporaryRoot: string): Promise<void> {
  await using bin = await temporaryFolder(temporaryRoot);
  await rename(path, join(bin.path, "discarded")).catch(ifMissing);
}

export async function bytesIn(folder: string): Promise<number> {
  // du fails if a file goes while it counts, and still gives the sum of the rest.
  const { stdout } = await promisify(execFile)("du", ["-sk", folder]).catch((error) => error);
  return 1024 * (Number.parseInt(stdout, 10) || 0);
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
}

export async function sweep(parent: string): Promise<void> {
  const names = (await readdir(parent).catch(ifMissing)) ?? [];
  const orphans = names.filter((name) => /^\d+-/.test(name) && !isAlive(Number.parseInt(name, 10)));
  // What cannot be removed now is tried again by the next command.
  await Promise.allSettled(orphans.map((name) => removeFolder(join(parent, name))));
}
