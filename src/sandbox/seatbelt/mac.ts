// What only a Mac can tell.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { unique } from "../../core/collections.js";
import { realOrSame } from "../command.js";

/** Its own programs. */
export const MAC = {
  sandboxExec: "/usr/bin/sandbox-exec",
  netstat: "/usr/sbin/netstat",
  getconf: "/usr/bin/getconf",
  xcodeSelect: "/usr/bin/xcode-select",
};

export type Mac = typeof MAC;

export interface MacFolders {
  /** The chosen Xcode, from which /usr/bin's git and compilers come. They load frameworks from all of its bundle. */
  developer: string[];
  /** The user's temporary and cache folders, where Apple's tools write whatever TMPDIR says. */
  perUser: string[];
}

const outputOf = async (program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { env: {}, maxBuffer: 2 ** 26 })).stdout.trim();

export async function macFolders({ getconf, xcodeSelect }: Mac): Promise<MacFolders> {
  // It fails on a Mac without developer tools.
  const chosen = await outputOf(xcodeSelect, "--print-path").catch(() => "");
  const perUser = await Promise.all(["TEMP", "CACHE"].map((kind) => outputOf(getconf, `DARWIN_USER_${kind}_DIR`)));
  return {
    developer: chosen ? [realOrSame(chosen).replace(/(?<=\.app)\/Contents\/Developer$/, "")] : [],
    perUser: perUser.map(realOrSame),
  };
}

/** From `netstat -an`, where a local address reads `127.0.0.1.5432` or `*.22`. */
export async function listeningPorts({ netstat }: Mac): Promise<number[]> {
  const rows = (await outputOf(netstat, "-an")).matchAll(/^(?:tcp|udp)\d*\s+\d+\s+\d+\s+\S*\.(\d+)\s+\*\.\*/gm);
  return unique([...rows].map((row) => Number(row[1])));
}
