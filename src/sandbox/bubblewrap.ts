import { existsSync, lstatSync, readlinkSync } from "node:fs";
import which from "which";
import { UserError } from "../core/errors.js";
import { packagePath } from "../core/package.js";
import { isWithin } from "../core/paths.js";
import { firstLine } from "../core/text.js";
import { runProcess } from "./process.js";
import { type Command, DEFAULT_LIMITS, INSIDE, type Mount, type Sandbox } from "./sandbox.js";

const MB = 1024 * 1024;
const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];
/** What programs need from /etc in order to work. The rest may hold the host's secrets. */
const SYSTEM_SETTINGS = [
  "alternatives",
  "ld.so.cache",
  "mime.types",
  "os-release",
  "protocols",
  "services",
  "ssl/certs",
  "ssl/openssl.cnf",
  "pki/tls/certs",
  "pki/ca-trust",
];
const OWN_SETTINGS = ["passwd", "group", "hosts", "nsswitch.conf"];

const readOnly = (path: string) => ["--ro-bind-try", path, path];

function systemArguments(network: boolean): string[] {
  return [
    ...SYSTEM_FOLDERS.filter((path) => existsSync(path)).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : readOnly(path),
    ),
    ...SYSTEM_SETTINGS.flatMap((name) => readOnly(`/etc/${name}`)),
    ...OWN_SETTINGS.flatMap((name) => ["--ro-bind", packagePath(`assets/etc/${name}`), `/etc/${name}`]),
    ...(network ? ["/etc/resolv.conf", "/etc/hosts"].flatMap(readOnly) : []),
    ...["--proc", "/proc", "--remount-ro", "/proc"],
    ...["--dev", "/dev", "--size", String(256 * MB), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"],
  ];
}

function mountArguments({ source, target, writable }: Mount, memory: number): string[] {
  if (source === undefined) return ["--size", String(memory), "--tmpfs", target];
  return [writable ? "--bind" : "--ro-bind", source, target];
}

function bubblewrapArguments({ argv, cwd, env, path = [], toolchain, mounts, network, limits }: Command): string[] {
  const memory = Math.round(limits.memory_mb * MB);
  const variables = {
    HOME: INSIDE.home,
    TMPDIR: "/tmp",
    LANG: "C.UTF-8",
    PATH: [...path, ...toolchain.bin, ...SYSTEM_PATH].join(":"),
    ...env,
  };
  return [
    ...["--unshare-all", "--unshare-user", "--disable-userns", ...(network ? ["--share-net"] : [])],
    ...["--uid", "1000", "--gid", "1000", "--hostname", "sandbox"],
    ...["--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv"],
    ...Object.entries(variables).flatMap(([name, value]) => ["--setenv", name, value]),
    ...systemArguments(network),
    ...mountArguments({ target: "/tmp" }, memory),
    ...["--dir", INSIDE.home],
    ...toolchain.paths.filter((each) => !SYSTEM_FOLDERS.some((folder) => isWithin(each, folder))).flatMap(readOnly),
    ...mounts.flatMap((mount) => mountArguments(mount, memory)),
    ...["--remount-ro", "/", "--chdir", cwd, "--"],
    ...["/usr/bin/prlimit", "--core=0", `--data=${memory}`, `--nproc=${Math.ceil(limits.processes)}`],
    ...[`--cpu=${Math.ceil(limits.seconds * limits.cpus)}`, `--fsize=${4096 * MB}`, "--", ...argv],
  ];
}

/** What to tell a user whose bubblewrap is installed and printed this. */
export function bubblewrapFailure(output: string): UserError {
  const isAppArmor = /RTM_NEWADDR|setting up uid map: Permission denied/.test(output);
  const hint = isAppArmor
    ? "AppArmor keeps it from making namespaces, as on Ubuntu 24.04. docs/sandboxes.md has the profile that allows it."
    : "It needs version 0.8 or later, prlimit, and user namespaces. Or use --sandbox docker.";
  return new UserError("no-sandbox", `bubblewrap cannot start: ${firstLine(output)}`, hint);
}

export const bubblewrap: Sandbox = {
  name: "bubblewrap",

  async check() {
    if (!(await which("bwrap", { nothrow: true }))) {
      const hint =
        "Install it (`sudo apt-get install bubblewrap`, `sudo dnf install bubblewrap`), or use --sandbox docker.";
      throw new UserError("no-sandbox", "bubblewrap is not installed, and nothing runs without a sandbox.", hint);
    }
    const toolchain = { paths: [], bin: [], image: "" };
    const probe = { argv: ["true"], cwd: "/", env: {}, toolchain, mounts: [], network: false, limits: DEFAULT_LIMITS };
    const { code, output } = await this.run(probe);
    if (code !== 0) throw bubblewrapFailure(output);
  },

  run: (command) => runProcess(["bwrap", ...bubblewrapArguments(command)], command),
};
