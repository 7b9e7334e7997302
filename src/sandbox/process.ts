import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { SessionCommand } from "./sandbox.js";

export const EXIT_KILLED = 128 + constants.signals.SIGKILL;
/** One turn of the event loop reads up to 2 MB from a pipe, which is more than a pipe usually holds. */
const MOST_DRAINING_TURNS = 8;

/** A program of the host that starts something in a sandbox. */
export interface Launcher {
  argv: string[];
  /** The launcher's own variables. It runs outside the sandbox. */
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** Sent on stdin before the input. */
  preamble?: string;
  input?: SessionCommand["input"];
  /** Pipes after stderr. */
  extraPipes?: number;
}

export interface Output {
  stdout(chunk: Buffer): void;
  stderr(chunk: Buffer): void;
}

export interface Launched {
  child: ChildProcessWithoutNullStreams;
  /** The exit code, once all that was written before the exit has been read. Others may still hold the pipes. */
  exited: Promise<number>;
}

/** A negative ID names a process group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

export function launch({ argv, env, cwd = "/", preamble, input, extraPipes = 0 }: Launcher, output: Output): Launched {
  const [program = "", ...args] = argv;
  const stdio = Array<"pipe">(3 + extraPipes).fill("pipe");
  const child = spawn(program, args, { detached: true, cwd, env, stdio });
  let chunks = 0;
  for (const name of ["stdout", "stderr"] as const) {
    child[name].on("data", (chunk: Buffer) => {
      chunks++;
      output[name](chunk);
    });
  }
  // A command need not read its input.
  for (const pipe of child.stdio) pipe?.on("error", () => {});
  if (preamble) child.stdin.write(preamble);
  if (typeof input === "object" && "pipe" in input) input.pipe(child.stdin);
  else child.stdin.end(input);

  const exit = once(child, "exit") as Promise<[number | null, NodeJS.Signals | null]>;
  const exited = exit.then(async ([status, killedBy]) => {
    await nextTurn();
    for (let turn = 0, before = -1; turn < MOST_DRAINING_TURNS && before !== chunks; turn++) {
      before = chunks;
      await nextTurn();
    }
    return status ?? 128 + (killedBy ? constants.signals[killedBy] : 0);
  });
  return { child, exited };
}
