// What a container is made of.

import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { unique } from "../../core/collections.js";
import { packagePath } from "../../core/package.js";
import { isWithin } from "../../core/paths.js";
import { quoted } from "../../core/shell.js";
import { variablesOf, visibleMounts } from "../command.js";
import { type Command, INSIDE, MB, type Mount, type SessionSettings } from "../sandbox.js";

/** Its value is the time, in milliseconds, after which nothing can still be using the container. */
export const EXPIRY_LABEL = "repopilot.expires";
const EXPIRY_MARGIN_SECONDS = 600;
/** Docker takes no less. */
const [LEAST_MEMORY_MB, LEAST_CPUS] = [6, 0.01];
/** The client copies these into a container from its own settings, passwords included, unless they are named. */
const PROXY_VARIABLES = ["http", "https", "ftp", "all", "no"].flatMap((kind) => [
  `${kind}_proxy`,
  `${kind.toUpperCase()}_PROXY`,
]);

export interface Engine {
  cpus: number;
  /** The IDs inside a container under which it writes files as the user. */
  uid: number;
  gid: number;
}

const csv = (...fields: string[]) => fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(",");

/** The one line that supervise.sh reads. It travels on stdin, which the process list does not show. */
export function commandLine(command: Command, marker: string): string {
  const { argv, cwd, path = [] } = command;
  const variables = Object.entries(variablesOf(command)).map(([name, value]) => quoted(`${name}=${value}`));
  const ownPath = path.map((folder) => `${folder}:`).join("");
  const script = [
    `cd ${quoted(cwd)} || exit 1`,
    `unset OLDPWD; PATH=${quoted(ownPath)}$PATH`,
    `export ${variables.join(" ")}`,
    `exec ${argv.map(quoted).join(" ")}`,
  ].join("; ");
  // Each line break is inside single quotes, and $1 holds one.
  return `${marker} ${script.replaceAll("\n", `'"$1"'`)}\n`;
}

/** What runs supervise.sh, after /bin/sh. */
export const supervisorArguments = () => [
  "-c",
  readFileSync(packagePath("assets/docker/supervise.sh"), "utf8"),
  "sandbox",
];

/** Docker would make the folders above a mount for root, and the user could not write in their own home. */
function foldersAbove({ target }: Mount): string[] {
  const folder = posix.dirname(target);
  return isWithin(folder, "/tmp") ? [...foldersAbove({ target: folder }), folder] : [];
}

function mountOptions({ mounts, limits }: SessionSettings, { uid, gid }: Engine): string[] {
  const isInMount = (folder: string) => mounts.some(({ target }) => isWithin(folder, target));
  const own = unique(["/tmp", INSIDE.home, ...mounts.flatMap(foldersAbove).filter((folder) => !isInMount(folder))]);
  const settings = `rw,exec,nosuid,nodev,size=${Math.ceil(2 * limits.memory_mb)}m,uid=${uid},gid=${gid}`;
  const all: Mount[] = [...own.map((target) => ({ target })), ...mounts];
  return visibleMounts(all).flatMap(({ source, target, writable }) =>
    source === undefined
      ? ["--tmpfs", `${target}:${settings}`]
      : ["--mount", csv("type=bind", `source=${source}`, `target=${target}`, `readonly=${!writable}`)],
  );
}

/** What `docker create` takes. */
export function dockerOptions(settings: SessionSettings, engine: Engine): string[] {
  const { network, limits, toolchain } = settings;
  const memory = `${Math.max(LEAST_MEMORY_MB, Math.ceil(limits.memory_mb))}m`;
  const cpus = Math.max(LEAST_CPUS, Math.min(limits.cpus, engine.cpus));
  const expiry = Date.now() + Math.ceil(limits.seconds + EXPIRY_MARGIN_SECONDS) * 1000;
  return [
    ...["--pull", "never", "--interactive", "--label", `${EXPIRY_LABEL}=${expiry}`],
    // The daemon would otherwise write all of the output to disk.
    ...["--log-driver", "none", "--no-healthcheck"],
    ...["--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"],
    ...(network ? [] : ["--network", "none", "--add-host", "sandbox:127.0.0.1"]),
    ...["--user", `${engine.uid}:${engine.gid}`, "--hostname", "sandbox", "--workdir", "/"],
    ...["--memory", memory, "--memory-swap", memory, "--shm-size", `${Math.ceil(2 * limits.memory_mb)}m`],
    ...["--pids-limit", `${Math.ceil(limits.processes)}`, "--cpus", cpus.toFixed(2)],
    ...["--ulimit", "core=0", "--ulimit", `fsize=${Math.ceil(2 * limits.disk_mb) * MB}`],
    ...PROXY_VARIABLES.flatMap((name) => ["--env", name]),
    ...mountOptions(settings, engine),
    ...["--entrypoint", "/bin/sh", "--", toolchain.image],
    ...supervisorArguments(),
  ];
}
