// What a bubblewrap sandbox is made of.
import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { packagePath } from "../../core/package.js";
import { isWithin } from "../../core/paths.js";
import { hostPath, toolchainPaths, variablesOf, visibleMounts } from "../command.js";
import { type Command, INSIDE, MB, type Mount } from "../sandbox.js";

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
    // Root could otherwise write to /proc/sys.
    ...["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"],
  ];
}

/** The folders inside whose files are held in memory. */
export function memoryFolders({ mounts }: Command): string[] {
  return visibleMounts([{ target: "/dev/shm" }, { target: "/tmp" }, ...mounts])
    .filter(({ source }) => source === undefined)
    .map(({ target }) => target);
}

export function bubblewrapOptions(command: Command, features: Features): string[] {
  const { cwd, toolchain, mounts, network, limits } = command;
  // Above the limit, so that the limit is reported before a write fails.
  const size = features.size ? ["--size", String(Math.ceil(2 * limits.memory_mb) * MB)] : [];
  const mount = ({ source, target, writable }: Mount) =>
    source === undefined ? [...size, "--tmpfs", target] : [writable ? "--bind" : "--ro-bind", source, target];
  const variables = { PATH: hostPath(command), ...variablesOf(command) };
  return [
    ...["--unshare-all", "--unshare-user", ...(features.disableUserns ? ["--disable-userns"] : [])],
    ...(network ? ["--share-net"] : []),
    ...["--uid", "1000", "--gid", "1000", "--hostname", "sandbox"],
    ...["--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...Object.entries(variables).flatMap(([name, value]) => ["--setenv", name, value]),
    ...systemOptions(network),
    ...[...mount({ target: "/dev/shm" }), "--remount-ro", "/dev"],
    ...[...mount({ target: "/tmp" }), "--dir", INSIDE.home],
    ...toolchainPaths(toolchain)
      .filter((path) => !SYSTEM_FOLDERS.some((folder) => isWithin(path, folder)))
      .flatMap(readOnly),
    ...mounts.flatMap(mount),
    ...["--remount-ro", "/", "--chdir", cwd],
  ];
}
