import { spawn } from "node:child_process";
import { constants } from "node:os";
import type { Command, Exit } from "./sandbox.js";

const KEPT_BYTES_AT_EACH_END = 256 * 1024;

/** Keeps the start and the end of a stream, in constant memory. */
class KeptOutput {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private dropped = 0;

  add(chunk: Buffer): void {
    if (this.headBytes < KEPT_BYTES_AT_EACH_END) {
      this.head.push(chunk);
      this.headBytes += chunk.length;
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= KEPT_BYTES_AT_EACH_END) {
      const length = this.tail.shift()?.length ?? 0;
      this.tailBytes -= length;
      this.dropped += length;
    }
  }

  toString(): string {
    const gap = Buffer.from(this.dropped > 0 ? `\n[… ${this.dropped} bytes of output left out …]\n` : "");
    return Buffer.concat([...this.head, gap, ...this.tail]).toString();
  }
}

/** Runs a sandbox's launcher under the command's deadline and signal, and ends its whole process group. */
export function runProcess(argv: readonly string[], command: Command): Promise<Exit> {
  const { input, onStdout, signal, limits } = command;
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const child = spawn(argv[0] ?? "", argv.slice(1), { detached: true, cwd: "/", env: { PATH: process.env.PATH } });
    const output = new KeptOutput();
    let timedOut = false;
    const end = () => {
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        // The group has ended already.
      }
    };
    const timer = setTimeout(
      () => {
        timedOut = true;
        end();
      },
      Math.min(limits.seconds * 1000, 2 ** 31 - 1),
    );
    signal?.addEventListener("abort", end);
    child.stdout.on("data", (chunk: Buffer) => {
      output.add(chunk);
      onStdout?.(chunk);
    });
    child.stderr.on("data", (chunk: Buffer) => output.add(chunk));
    // A command need not read its input.
    child.stdin.on("error", () => {});
    if (typeof input === "object" && "pipe" in input) input.pipe(child.stdin);
    else child.stdin.end(input);
    child.on("error", reject).on("exit", end);
    child.on("close", (code, killedBy) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) return reject(signal.reason);
      resolve({
        code: code ?? 128 + (killedBy ? constants.signals[killedBy] : 0),
        output: output.toString(),
        limit: timedOut ? "time" : undefined,
        duration_ms: Math.round(performance.now() - started),
      });
    });
  });
}
