// What every sandbox reads from a command in the same way.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { UserError } from "../core/errors.js";
import { isWithin } from "../core/paths.js";
import { type Command, DEFAULT_LIMITS, INSIDE, type Mount, type SessionSettings, type Toolchain } from "./sandbox.js";

export const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"];
const PROGRAM_FOLDERS = ["bin", "include", "lib", "lib64", "libexec"];

/** Shows whether a sandbox can start at all. */
export const TRIAL: Command = {
  argv: ["true"],
  cwd: "/",
  env: {},
  toolchain: { paths: [], bin: [], image: "" },
  mounts: [],
  network: false,
  limits: DEFAULT_LIMITS,
};

/** All but PATH. */
export function variablesOf({ env }: SessionSettings): Record<string, string> {
  return { HOME: INSIDE.home, TMPDIR: "/tmp", LANG: "C.UTF-8", ...env };
}

/** PATH in a sandbox that runs the host's programs. */
export function hostPath({ path = [], toolchain }: SessionSettings): string {
  return [...path, ...toolchain.bin, ...SYSTEM_PATH].join(":");
}

/** A NUL would end one word early and start another, such as an option of the sandbox. */
export function checkWords({ argv = [], cwd = "", env, path = [], mounts }: SessionSettings & Partial<Command>): void {
  const badName = Object.keys(env).find((name) => !/^[^=\0]+$/.test(name) || env[name]?.includes("\0"));
  const words = [...argv, cwd, ...path, ...mounts.flatMap(({ source = "", target }) => [source, target])];
  if (badName === undefined && !words.some((word) => word.includes("\0"))) return;
  const what = badName === undefined ? "The command" : `The variable ${JSON.stringify(badName)}`;
  throw new UserError("bad-command", `${what} holds a character that no program can be given.`, "Remove the NUL or =.");
}

/** Without those that a later one hides. */
export function visibleMounts(mounts: readonly Mount[]): Mount[] {
  const tidy = mounts.map((mount) => ({ ...mount, target: posix.resolve(mount.target) }));
  return tidy.filter(({ target }, index) => !tidy.slice(index + 1).some((later) => isWithin(target, later.target)));
}

/** The host's files and folders that a command can write, outermost only. */
export function writableSources(mounts: readonly Mount[]): string[] {
  const sources = new Set(mounts.flatMap(({ source, writable }) => (source && writable ? [source] : [])));
  return [...sources].filter((path) => ![...sources].some((other) => other !== path && isWithin(path, other)));
}

/** The last guard, whoever names the toolchain: /, the home folder or ~/.local never comes with the user's files. */
export function toolchainPaths({ paths }: Toolchain, home = homedir()): string[] {
  const personal = [home, realOrSame(home)].map((folder) => join(folder, ".local"));
  return paths.flatMap((path) =>
    personal.some((folder) => isWithin(folder, path.replace(/\/$/, "")))
      ? PROGRAM_FOLDERS.map((name) => join(path, name))
      : [path],
  );
}

export function realOrSame(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
