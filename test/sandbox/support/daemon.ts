// A Docker daemon of the test's own: its own socket, folders and namespaces, and no way out to any network.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, openSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";
import which from "which";
import { IMAGE } from "./shared-folder.js";

const PROGRAMS = ["sh", "cat", "dd", "env", "head", "mkdir", "mv", "sleep", "yes"];

/** No image can be pulled, so one is made of this machine's programs and their libraries. */
function assembleImage(root) {
  for (const folder of ["usr/bin", "usr/local/bin", "tmp"]) mkdirSync(join(root, folder), { recursive: true });
  symlinkSync("usr/bin", join(root, "bin"));
  chmodSync(root, 0o755);
  chmodSync(join(root, "tmp"), 0o1777);
  const programs = [...PROGRAMS.map((name) => which.sync(name)), process.execPath];
  for (const program of programs) copyFileSync(program, join(root, "usr/bin", basename(program)));
  const libraries = execFileSync("ldd", programs)
    .toString()
    .match(/(?<=\s)\/\S+(?= \()/g);
  for (const library of new Set(libraries)) {
    // The loader is found by its path, and the rest by their names.
    const place = join(root, /\/ld-/.test(library) ? library : `usr/lib/${basename(library)}`);
    mkdirSync(dirname(place), { recursive: true });
    copyFileSync(library, place);
  }
}

/** `programs` is where Debian's packages were unpacked. The daemon is not there until `start` resolves. */
export function privateDaemon(shared, programs) {
  const home = shared.folder();
  const [bin, socket] = [join(home, "bin"), join(home, "socket")];
  const env = {
    PATH: `${bin}:${shared.nodePrefix}/bin:/usr/bin:/bin`,
    DOCKER_HOST: `unix://${socket}`,
    DOCKER_CONFIG: join(home, "client"),
  };
  const docker = async (...args) => (await promisify(execFile)(join(bin, "docker"), args, { env })).stdout.trim();
  const group = `repopilot-test-${process.pid}`;
  const running = [];

  async function start() {
    chmodSync(home, 0o755);
    for (const folder of [bin, env.DOCKER_CONFIG]) mkdirSync(folder);
    copyFileSync(join(programs, "usr/bin/docker"), join(bin, "docker"));
    const settings = {
      hosts: [env.DOCKER_HOST],
      "data-root": join(home, "data"),
      "deprecated-key-path": join(home, "key.json"),
      "cgroup-parent": group,
      ...{ iptables: false, ip6tables: false, "ip-forward": false, "ip-masq": false, "userland-proxy": false },
    };
    writeFileSync(join(home, "daemon.json"), JSON.stringify(settings));
    // With a process namespace, the daemon and all of its containers end when this process does.
    const namespaces = ["unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
    const script =
      'mount -t tmpfs none /run && mount -t tmpfs none /opt && ip link set lo up && dockerd --config-file "$0"; :';
    const log = openSync(join(home, "log"), "w");
    const daemon = spawn(
      "setpriv",
      ["--pdeathsig", "KILL", ...namespaces, "sh", "-c", script, join(home, "daemon.json")],
      {
        env: { PATH: `${programs}/usr/bin:${programs}/usr/sbin:/usr/bin:/usr/sbin:/bin:/sbin` },
        stdio: ["ignore", log, log],
      },
    );
    running.push({ daemon, ended: once(daemon, "exit") });
    const root = shared.folder();
    assembleImage(root);
    await vi
      .waitFor(() => docker("version"), { timeout: 120_000, interval: 500 })
      .catch(() => {
        throw new Error(`The daemon did not start:\n${readFileSync(join(home, "log"))}`);
      });
    chmodSync(socket, 0o666);
    execFileSync("sh", ["-c", `tar -C "$0" -c . | docker import - ${IMAGE}`, root], { env });
    await docker("tag", IMAGE, `node:${Number.parseInt(process.versions.node, 10)}`);
  }

  async function stop() {
    for (const { daemon, ended } of running) {
      daemon.kill("SIGKILL");
      await ended;
    }
    const removeGroups = ["/sys/fs/cgroup", "-depth", "-type", "d", "-path", `*/${group}*`, "-delete"];
    await vi.waitFor(() => execFileSync("find", removeGroups, { stdio: "ignore" }), { timeout: 30_000, interval: 200 });
  }

  return { env, docker, start, stop };
}
