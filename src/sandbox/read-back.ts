import { constants } from "node:fs";
import { open, readlink, realpath } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../core/errors.js";
import { isWithin } from "../core/paths.js";

const MAX_READ_BACK_BYTES = 128 * 1024 * 1024;

/** macOS can refuse a link anywhere in a path. Linux can say afterwards what was opened. */
const O_NOFOLLOW_ANY = process.platform === "darwin" ? 0x20000000 : 0;

/**
 * Reads a file that sandboxed code wrote. Anything but a regular file of a sane size inside `folder` gives undefined:
 * a link could name a file of the host, and a pipe would never end.
 */
export async function readBack(folder: string, path: string): Promise<Buffer | undefined> {
  const real = await realpath(join(folder, path)).catch(() => undefined);
  if (!real || !isWithin(real, await realpath(folder))) return undefined;
  const file = await open(real, constants.O_RDONLY | constants.O_NONBLOCK | O_NOFOLLOW_ANY).catch(ifMissing);
  if (!file) return undefined;
  try {
    // A process in the background may have put a link in the path since it was resolved.
    if (process.platform === "linux" && (await readlink(`/proc/self/fd/${file.fd}`)) !== real) return undefined;
    const stats = await file.stat();
    return stats.isFile() && stats.size <= MAX_READ_BACK_BYTES ? await file.readFile() : undefined;
  } finally {
    await file.close();
  }
}
