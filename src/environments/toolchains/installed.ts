// Finds the programs that the user has, and asks them what they are.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { isWithin } from "../../core/paths.js";
import type { Candidate, Host, Tool } from "./tool.js";
import { newestFirst } from "./versions.js";

/** What the program prints, stdout first. Undefined if it is not there or fails. */
export async function ask(host: Host, { program, env, neutral }: Candidate, args: readonly string[]) {
  const cwd = neutral || !existsSync(host.folder) ? "/" : host.folder;
  const options = { cwd, env: { ...host.env, ...env }, timeout: 30_000 };
  const answer = await promisify(execFile)(program, args, options).catch(() => undefined);
  return answer && `${answer.stdout}${answer.stderr}`.trim();
}

/** For a program at ROOT/bin/NAME that prints its version, which is the pattern's first group. */
export function inspectByVersion(args: readonly string[], pattern = /(\d+(\.\d+)+)/): Tool["inspect"] {
  return async (host, candidate) => {
    const found = await which(candidate.program, { path: host.env.PATH, nothrow: true });
    // A version manager's shim would not work inside the sandbox.
    if (!found || found.includes("/shims/")) return undefined;
    const version = pattern.exec((await ask(host, { ...candidate, neutral: true }, args)) ?? "")?.[1];
    const program = await realpath(found);
    return version === undefined ? undefined : { version, program, root: dirname(dirname(program)) };
  };
}

export function homeOf({ env }: Pick<Host, "env">): string {
  return env.HOME ?? homedir();
}

/** For folders with one installation in each entry, such as ~/.nvm/versions/node. The newest come first. */
export async function installedUnder(folders: readonly string[], program: string): Promise<Candidate[]> {
  const lists = await Promise.all(
    folders.map(async (folder) => {
      const names = await readdir(folder).catch(() => []);
      return names.sort(newestFirst).map((name) => join(folder, name, program));
    }),
  );
  return lists.flat().flatMap((path) => (existsSync(path) ? [{ program: path, neutral: true }] : []));
}

/** Where mise and asdf keep a tool's versions. */
export function versionManagerFolders(host: Host, ...names: string[]): string[] {
  const { MISE_DATA_DIR = join(dataHomeOf(host), "mise"), ASDF_DATA_DIR = join(homeOf(host), ".asdf") } = host.env;
  return [MISE_DATA_DIR, ASDF_DATA_DIR].flatMap((folder) => names.map((name) => join(folder, "installs", name)));
}

export function dataHomeOf(host: Host): string {
  return host.env.XDG_DATA_HOME ?? join(homeOf(host), ".local/share");
}

/** What to show of an installation: its whole folder, unless that is or holds the user's own files. */
export function shownOf(host: Host, prefix: string, ownParts: readonly string[]): string[] {
  const home = homeOf(host);
  const isShared = prefix === "/" || isWithin(home, prefix) || prefix === join(home, ".local");
  return isShared ? ownParts.map((part) => join(prefix, part)) : [prefix];
}
