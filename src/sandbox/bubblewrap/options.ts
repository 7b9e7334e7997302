// What a bubblewrap sandbox is made of.
import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { packagePath } from "../../core/package.js";
import { isWithin } from "../../core/paths.js";
import { hostPath, toolchainPaths, variablesOf, visibleMounts } from "../command.js";
import { type Command, INSIDE, MB, type Mount, type SessionSettings } from "../sandbox.js";

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/** What programs need from /etc in order to work. The rest may hold the host's secrets. */
const SYSTEM_SETTINGS = [
  "alternatives",
  "ca-certificates/extracted",
  "crypto-policies",
  "fonts",
  "ld.so.cache",
  "maven/logging",
  "maven/m2.conf",
  "mime.types",
  "os-release",
  "pki/ca-trust",
  "pki/tls/certs",
  "protocols",
  "services",
  "ssl/cert.pem",
  "ssl/certs",
  "ssl/openssl.cnf",
];
const OWN_SETTINGS = ["passwd", "group", "hosts", "nsswitch.conf"];

/** Options that older versions lack. */
export interface Features {
  /** From 0.7. */
  size: boolean;
  /** From 0.8. */
  disableUserns: boolean;
}

export function featuresIn(help: string): Features {
  return { size: /^\s*--size\b/m.test(help), disableUserns: /^\s*--disable-userns\b/m.test(help) };
}

const readOnly = (path: string) => ["--ro-bind-try", path, path];

function systemOptions(network: boolean): string[] {
  const java = readdirSync("/etc").filter((name) => /^java\b/.test(name));
  return [
    ...SYSTEM_FOLDERS.filter((path) => existsSync(path)).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : readOnly(path),
    ),
    ...[...SYSTEM_SETTINGS, ...java].flatMap((name) => readOnly(`/etc/${name}`)),
    ...OWN_SETTINGS.flatMap((name) => ["--ro-bind", packagePath(`assets/etc/${name}`), `/etc/${name}`]),
    ...(network ? ["/etc/resolv.conf", "/etc/hosts"].flatMap(readOnly) : []),
    ...["--proc", "/proc", "--dev", "/dev"],
  ];
}

/** The folders inside whose files are held in memory. */
export function memoryFolders({ mounts }: SessionSettings): string[] {
  return visibleMounts([{ target: "/dev/shm" }, { target: "/tmp" }, ...mounts])
    .filter(({ source }) => source === undefined)
    .map(({ target }) => target);
}

const isSystemPath = (path: string) => SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));

/** Where bwrap is inside. It starts with capabilities, so no command may be able to move a folder above it. */
export const bwrapInside = (bwrap: string) => (isSystemPath(bwrap) ? bwrap : "/etc/bwrap");

/** The namespaces and mounts that a session's commands share. No code of the project's runs directly in them. */
export function sessionOptions(settings: SessionSettings, bwrap: string, features: Features): string[] {
  const { toolchain, mounts, network, limits } = settings;
  // Above the limit, so that the limit is reported before a write fails.
  const size = features.size ? ["--size", String(Math.ceil(2 * limits.memory_mb) * MB)] : [];
  const mount = ({ source, target, writable }: Mount) =>
    source === undefined ? [...size, "--tmpfs", target] : [writable ? "--bind" : "--ro-bind", source, target];
  return [
    ...["--unshare-all", "--unshare-user", ...(network ? ["--share-net"] : [])],
    // With any other ID, bwrap nests a second user namespace, from which the mounts cannot be joined.
    ...["--uid", "0", "--gid", "0", "--hostname", "sandbox"],
    ...["--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...systemOptions(network),
    ...(isSystemPath(bwrap) ? [] : ["--ro-bind", bwrap, bwrapInside(bwrap)]),
    ...[...mount({ target: "/dev/shm" }), "--remount-ro", "/dev"],
    ...[...mount({ target: "/tmp" }), "--dir", INSIDE.home],
    ...toolchainPaths(toolchain)
      .filter((path) => !isSystemPath(path))
      .flatMap(readOnly),
    ...mounts.flatMap(mount),
    ...["--remount-ro", "/", "--chdir", "/"],
  ];
}

/** In a user namespace of its own, a command cannot trace another's processes or open what they hold open. */
export function commandOptions(command: Command, features: Features): string[] {
  const variables = { PATH: hostPath(command), ...variablesOf(command) };
  return [
    ...["--unshare-user", "--unshare-cgroup-try", ...(features.disableUserns ? ["--disable-userns"] : [])],
    ...["--uid", "1000", "--gid", "1000", "--new-session", "--cap-drop", "ALL"],
    ...Object.entries(variables).flatMap(([name, value]) => ["--setenv", name, value]),
    // Root could otherwise write to /proc/sys.
    ...["--dev-bind", "/", "/", "--remount-ro", "/proc", "--chdir", command.cwd],
  ];
}
