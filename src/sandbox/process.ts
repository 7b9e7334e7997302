import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Limit } from "../core/evidence.js";
import { DiskGauge } from "./disk.js";
import { KeptOutput } from "./kept-output.js";
import { type Command, type Exit, MB } from "./sandbox.js";
import { limitPassed, type Usage } from "./usage.js";

const LOOK_EVERY_MS = 100;
const LAST_OUTPUT_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const EXIT_KILLED = 128 + constants.signals.SIGKILL;

/** How a sandbox starts a command, and what it alone knows about the processes that follow. */
export interface Launch {
  argv: string[];
  /** The launcher's own variables. It runs outside the sandbox. */
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** The host's folders that the command can fill. */
  writable: string[];
  /** Pipes after stderr. */
  extraPipes?: number;
  started?(launcher: ChildProcess): void;
  measure?(): Promise<Usage | undefined> | Usage | undefined;
  /** Ends what has left the launcher's process group. */
  endStrays?(): Promise<void>;
}

/** A negative ID names a process group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

/** Runs a sandbox's launcher under the command's limits and signal. */
export async function runProcess(launch: Launch, command: Command): Promise<Exit> {
  const { input, onStdout, signal, limits } = command;
  signal?.throwIfAborted();
  const started = performance.now();
  const disk = new DiskGauge(launch.writable, limits.disk_mb * MB);
  const [program = "", ...args] = launch.argv;
  const stdio = Array<"pipe">(3 + (launch.extraPipes ?? 0)).fill("pipe");
  const child = spawn(program, args, { detached: true, cwd: launch.cwd ?? "/", env: launch.env, stdio });
  const closed = once(child, "close") as Promise<[number | null, NodeJS.Signals | null]>;

  const over = new AbortController();
  let limit: Limit | undefined;
  let failure: { error: unknown } | undefined;
  let ending: Promise<void> | undefined;
  const end = () => {
    if (over.signal.aborted) return;
    over.abort();
    const endGroup = () => {
      if (child.pid) kill(-child.pid);
    };
    if (!launch.endStrays) return endGroup();
    // A stray that was never seen may hold the pipes open for ever.
    setTimeout(() => child.stdio.map((pipe) => pipe?.destroy()), LAST_OUTPUT_MS).unref();
    ending = launch.endStrays().catch(fail).finally(endGroup);
  };
  const reach = (reached: Limit | undefined) => {
    limit ??= reached;
    if (reached) end();
  };
  const fail = (error: unknown) => {
    failure ??= { error };
    end();
  };

  const output = new KeptOutput();
  const keep = (chunk: Buffer) => {
    output.add(chunk);
    if (output.totalBytes > limits.output_mb * MB) reach("output");
  };
  child.stderr.on("data", keep);
  child.stdout.on("data", (chunk: Buffer) => {
    keep(chunk);
    try {
      onStdout?.(chunk);
    } catch (error) {
      fail(error);
    }
  });
  // A command need not read its input.
  child.stdin.on("error", () => {});
  if (typeof input === "object" && "pipe" in input) input.pipe(child.stdin);
  else child.stdin.end(input);
  child.on("exit", end);
  launch.started?.(child);

  const deadline = setTimeout(() => reach("time"), Math.min(limits.seconds * 1000, LONGEST_TIMER_MS));
  signal?.addEventListener("abort", end);
  const watching = Promise.all([
    repeat(over.signal, async () => {
      const usage = await launch.measure?.();
      reach(usage && limitPassed(usage, limits));
    }),
    repeat(over.signal, async () => reach((await disk.isOver()) ? "disk" : undefined)),
  ]).catch(fail);

  const [status, killedBy] = await closed.finally(() => {
    end();
    clearTimeout(deadline);
    signal?.removeEventListener("abort", end);
  });
  const duration_ms = Math.round(performance.now() - started);
  await Promise.all([watching, ending]);
  signal?.throwIfAborted();
  if (failure) throw failure.error;
  const code = status ?? 128 + (killedBy ? constants.signals[killedBy] : 0);
  if (await disk.isOver()) limit ??= "disk";
  return { code: limit ? code || EXIT_KILLED : code, output: output.toString(), limit, duration_ms };
}

async function repeat(until: AbortSignal, look: () => Promise<void>): Promise<void> {
  while (await sleep(LOOK_EVERY_MS, true, { signal: until }).catch(() => false)) await look();
}
