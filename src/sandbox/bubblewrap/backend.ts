// One bwrap holds a session's namespaces. Each command joins them from outside, with pipes of its own, so nothing
// inside takes commands or reports on them.
import type { ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { release } from "node:os";
import { type Duplex, PassThrough } from "node:stream";
import { writableSources } from "../command.js";
import { EXIT_KILLED, kill, launch } from "../process.js";
import { type Limits, MB, type SessionSettings } from "../sandbox.js";
import type { Backend } from "../session.js";
import { allowedCpus, measureNamespace, namespaceEnded } from "./namespace.js";
import { bwrapInside, commandOptions, type Features, memoryFolders, sessionOptions } from "./options.js";

const [OPTIONS_PIPE, INFO_PIPE] = [3, 4];
/** The first process. No signal from inside reaches it, it reaps orphans while it waits, and it ends with our pipe. */
const INIT = "trap '' INT; echo; until (read -r _; :); do :; done 2>/dev/null";

export interface Installation {
  bwrap: string;
  nsenter: string;
  prlimit: string;
  taskset: string;
  features: Features;
}

/** Suites that run side by side take turns along the CPUs, from a place that other processes are unlikely to share. */
let nextCpu = randomInt(1024);

/** Runners size their pools by the CPUs that they are given, which keeps a large machine within the other limits. */
function cpuLimit(taskset: string, { cpus }: Limits): string[] {
  const allowed = allowedCpus();
  if (allowed.length <= Math.ceil(cpus)) return [];
  const chosen = Array.from({ length: Math.ceil(cpus) }, () => allowed[nextCpu++ % allowed.length]);
  return [taskset, "--cpu-list", chosen.join(",")];
}

/** These hold between two looks at the sandbox. They lie above the limits, so that the limit is what gets reported. */
function kernelLimits(prlimit: string, { processes, disk_mb }: Limits): string[] {
  // Before Linux 5.14, this count takes in all of the user's processes outside too.
  const countsInside = release().localeCompare("5.14", "en", { numeric: true }) >= 0;
  const nproc = countsInside ? [`--nproc=${Math.ceil(2 * processes)}`] : [];
  return [prlimit, "--core=0", ...nproc, `--fsize=${Math.ceil(2 * disk_mb) * MB}`, "--"];
}

/** If the machine itself runs out of memory, the sandbox goes before the user's programs. */
function offerToOomKiller({ pid }: ChildProcess): void {
  const offer = (id: unknown) => writeFileSync(`/proc/${id}/oom_score_adj`, "1000");
  try {
    offer(pid);
    // nsenter may have forked already. Its child forks no further until it has its options.
    readFileSync(`/proc/${pid}/task/${pid}/children`, "latin1").match(/\d+/g)?.forEach(offer);
  } catch {
    // It has ended already.
  }
}

/** The options hold the variables, which the process list would show to every user. */
function sendOptions(child: ChildProcess, options: readonly string[]): void {
  (child.stdio[OPTIONS_PIPE] as Duplex).resume().end(options.map((word) => `${word}\0`).join(""));
}

/** `init` is the host's ID for the first process. There is none if bwrap could not build the sandbox. */
async function holdNamespaces({ bwrap, features }: Installation, settings: SessionSettings) {
  const options = sessionOptions(settings, bwrap, features);
  const complaints: Buffer[] = [];
  const { child, exited } = launch(
    {
      argv: [bwrap, "--args", `${OPTIONS_PIPE}`, "--info-fd", `${INFO_PIPE}`, "--", "/bin/sh", "-c", INIT],
      env: {},
      input: new PassThrough(),
      extraPipes: 2,
    },
    { stdout() {}, stderr: (chunk) => complaints.push(chunk) },
  );
  sendOptions(child, options);
  const named = new Promise<number>((resolve) => {
    let info = "";
    child.stdio[INFO_PIPE]?.on("data", (chunk) => {
      info += chunk;
      const pid = /"child-pid": *(\d+)\D/.exec(info)?.[1];
      if (pid) resolve(Number(pid));
    });
  });
  const ready = new Promise((resolve) => child.stdout.once("data", resolve));
  const init = await Promise.race([ready.then(() => named), exited.then(() => undefined)]);
  return { init, exited, complaints, isUp: () => child.exitCode === null && child.signalCode === null };
}

export async function startBubblewrap(installation: Installation, settings: SessionSettings): Promise<Backend> {
  const { bwrap, nsenter, prlimit, taskset, features } = installation;
  const { limits, network, mounts } = settings;
  const { init, exited, complaints, isUp } = await holdNamespaces(installation, settings);
  const namespaces = ["--user", "--mount", "--pid", "--ipc", "--uts", ...(network ? [] : ["--net"])];
  const prefix = [
    ...[nsenter, "--target", `${init}`, ...namespaces, "--preserve-credentials", "--"],
    ...[bwrapInside(bwrap), "--args", `${OPTIONS_PIPE}`, "--"],
    ...[...cpuLimit(taskset, limits), ...kernelLimits(prlimit, limits)],
  ];
  const folders = memoryFolders(settings);
  const launchers: ChildProcess[] = [];
  return {
    writable: writableSources(mounts),
    async exec(command, output) {
      if (!isUp()) {
        output.stderr(Buffer.concat(complaints));
        return (await exited) || EXIT_KILLED;
      }
      const argv = [...prefix, ...command.argv];
      const launched = launch({ argv, env: {}, input: command.input, extraPipes: 1 }, output);
      launchers.push(launched.child);
      offerToOomKiller(launched.child);
      sendOptions(launched.child, commandOptions(command, features));
      return launched.exited;
    },
    measure: () => (init ? measureNamespace(init, folders, limits) : undefined),
    async end() {
      if (!init || !isUp()) return;
      kill(init);
      // nsenter stops when its child is stopped, and would then never reap it.
      for (const launcher of launchers) launcher.kill("SIGCONT");
      await namespaceEnded(exited);
      for (const launcher of launchers) launcher.kill("SIGKILL");
    },
  };
}
