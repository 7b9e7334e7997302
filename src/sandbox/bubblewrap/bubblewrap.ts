import { type ChildProcess, execFile } from "node:child_process";
import { randomInt } from "node:crypto";
import { writeFileSync } from "node:fs";
import { release } from "node:os";
import type { Duplex } from "node:stream";
import which from "which";
import { UserError } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { firstLine } from "../../core/text.js";
import { checkWords, TRIAL, writableSources } from "../command.js";
import { kill, type Launch, runProcess } from "../process.js";
import { type Command, type Exit, type Limits, MB, type Sandbox } from "../sandbox.js";
import { allowedCpus, measureNamespace, namespaceEnded } from "./namespace.js";
import { bubblewrapOptions, type Features, featuresIn, memoryFolders } from "./options.js";

const [OPTIONS_PIPE, INFO_PIPE] = [3, 4];

interface Installation {
  bwrap: string;
  prlimit: string;
  taskset: string;
  features: Features;
}

async function findInstallation(): Promise<Installation> {
  const bwrap = await which("bwrap", { nothrow: true });
  if (!bwrap) {
    const hint =
      "Install it (`sudo apt-get install bubblewrap`, `sudo dnf install bubblewrap`), or use --sandbox docker.";
    throw new UserError("no-sandbox", "bubblewrap is not installed, and nothing runs without a sandbox.", hint);
  }
  const [prlimit, taskset] = await Promise.all(
    ["prlimit", "taskset"].map((name) => which(name, { path: "/usr/bin:/bin", nothrow: true })),
  );
  if (!prlimit || !taskset) {
    const hint = "Install util-linux, or use --sandbox docker.";
    throw new UserError("no-sandbox", "The sandbox sets its limits with prlimit and taskset, and lacks one.", hint);
  }
  const help = await new Promise<string>((resolve) => execFile(bwrap, ["--help"], (_error, text) => resolve(text)));
  return { bwrap, prlimit, taskset, features: featuresIn(help) };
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
  try {
    writeFileSync(`/proc/${pid}/oom_score_adj`, "1000");
  } catch {
    // A setuid bwrap is not ours to adjust.
  }
}

async function run({ bwrap, prlimit, taskset, features }: Installation, command: Command): Promise<Exit> {
  checkWords(command);
  const { limits } = command;
  const options = bubblewrapOptions(command, features);
  const folders = memoryFolders(command);
  /** The host's ID for the sandbox's first process. */
  let init: number | undefined;
  const launch: Launch = {
    argv: [
      ...[bwrap, "--args", `${OPTIONS_PIPE}`, "--info-fd", `${INFO_PIPE}`, "--"],
      ...[...cpuLimit(taskset, limits), ...kernelLimits(prlimit, limits), ...command.argv],
    ],
    env: {},
    writable: writableSources(command.mounts),
    extraPipes: 2,
    started(launcher) {
      offerToOomKiller(launcher);
      const pipe = (index: number) => (launcher.stdio[index] as Duplex).on("error", () => {});
      // The options hold the variables, which the process list would show to every user.
      pipe(OPTIONS_PIPE)
        .resume()
        .end(options.map((word) => `${word}\0`).join(""));
      let info = "";
      pipe(INFO_PIPE).on("data", (chunk) => {
        info += chunk;
        init = Number(/"child-pid": *(\d+)\D/.exec(info)?.[1]) || undefined;
        // A launcher that is killed this early has not yet tied the sandbox's life to its own.
        if (init && launcher.signalCode) kill(init);
      });
      launcher.on("exit", (_code, killedBy) => {
        if (init && killedBy) kill(init);
      });
    },
    measure: () => (init ? measureNamespace(init, folders, limits) : undefined),
  };
  try {
    return await runProcess(launch, command);
  } finally {
    if (init) await namespaceEnded(init);
  }
}

/** What to tell a user whose bubblewrap is installed and printed this. */
function cannotStart(output: string): UserError {
  const manual = packagePath("docs/sandboxes.md");
  const hints: Array<[RegExp, string]> = [
    [
      /RTM_NEWADDR|setting up uid map: Permission denied/,
      `AppArmor keeps it from making namespaces, as on Ubuntu 24.04. ${manual} has the profile that allows it.`,
    ],
    [
      /mount proc|max_user_namespaces|pivot_root|make \/ slave/,
      `A container hides what it needs. ${manual} has the options to start the container with.`,
    ],
  ];
  const hint =
    hints.find(([sign]) => sign.test(output))?.[1] ??
    `It needs user namespaces, which a container or a kernel setting may forbid: see ${manual}. Or use --sandbox docker.`;
  return new UserError("no-sandbox", `bubblewrap cannot start: ${firstLine(output)}`, hint);
}

export async function openBubblewrap(): Promise<Sandbox> {
  const installation = await findInstallation();
  const { code, output } = await run(installation, TRIAL);
  if (code !== 0) throw cannotStart(output);
  return { name: "bubblewrap", run: (command) => run(installation, command) };
}
