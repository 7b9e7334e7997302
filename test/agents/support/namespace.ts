import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import which from "which";
import { needs } from "../../support/needs.js";

/** Where the scripted model is, inside the namespace. */
export const URL = "http://127.0.0.1:8080";

const UNSHARE = which.sync("unshare", { nothrow: true });
const IP = which.sync("ip", { nothrow: true, path: "/usr/sbin:/sbin:/usr/bin" });
const ENTER = [process.getuid() === 0 ? "-n" : "-rn", "/bin/sh", "-c", `${IP} link set lo up && exec "$@"`, "sh"];
const canUnshare = UNSHARE && IP && spawnSync(UNSHARE, [...ENTER, "true"]).status === 0;

/**
 * Runs a command where the only things to reach are the model's server, on this Unix socket, and `others`, which has a
 * socket for each URL. Gives its stdout and stderr.
 */
export function inLoopbackNamespace(context, socket, argv, options, others = {}) {
  needs(context, canUnshare, "unshare and ip, for a network namespace");
  const servers = JSON.stringify({ [URL]: socket, ...others });
  const forwarder = [process.execPath, join(import.meta.dirname, "loopback-only.js"), servers];
  return new Promise((resolve) => {
    execFile(UNSHARE, [...ENTER, ...forwarder, ...argv], options, (_, ...output) => resolve(output)).stdin.end();
  });
}
