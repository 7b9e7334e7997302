// Keeps tests and configuration as they are while patched code runs beside them.
import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { unique } from "../core/collections.js";
import { ancestors } from "../core/paths.js";
import { INSIDE, type Mount } from "../sandbox/sandbox.js";

/** Each mount makes the next one slower. Files past this many can be written, but not unnoticed. */
const MAX_MOUNTED_FILES = 128;

export interface FrozenFiles {
  mounts: Mount[];
  /** The files that have changed since they were frozen. */
  altered(): string[];
}

/** The kernel sets a file's change time, and no program can put it back. */
function stamp(path: string): string | undefined {
  try {
    const stats = lstatSync(path, { bigint: true });
    return stats.isFile() ? `${stats.ino} ${stats.ctimeNs} ${stats.size}` : undefined;
  } catch {
    return undefined;
  }
}

/** `paths` come in order of importance. */
export function freeze(copy: string, paths: readonly string[]): FrozenFiles {
  const stamps = new Map(paths.map((path) => [path, stamp(join(copy, path))]));
  const files = paths.filter((path) => stamps.get(path));
  const mounted = files.slice(0, MAX_MOUNTED_FILES);
  const mount = (path: string, writable: boolean) => ({
    source: join(copy, path),
    target: posix.join(INSIDE.source, path),
    writable,
  });
  return {
    // A folder that is a mount point cannot be moved aside to make room for another.
    mounts: [
      ...unique(mounted.flatMap(ancestors)).map((path) => mount(path, true)),
      ...mounted.map((path) => mount(path, false)),
    ],
    altered: () => files.filter((path) => stamp(join(copy, path)) !== stamps.get(path)),
  };
}
