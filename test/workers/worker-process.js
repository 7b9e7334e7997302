// Plain JavaScript, since the benchmarks use it too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const BIN = join(import.meta.dirname, "../../bin/repopilot.js");
const PATIENCE_MS = 120_000;

export async function until(what, condition, patienceMs = PATIENCE_MS) {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(50)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** Starts `repopilot worker`, under `prefix` if one is given, and waits until it takes runs. */
export async function startWorker(flags, env, prefix = []) {
  const [program, ...args] = [...prefix, process.execPath, BIN, "worker", ...flags];
  const child = spawn(program, args, {
    cwd: "/",
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exitCode = once(child, "close").then(([code]) => code);
  const log = [];
  createInterface(child.stdout).on("line", (line) => log.push(JSON.parse(line)));
  const worker = {
    child,
    exitCode,
    log,
    logged: (event) => log.filter((line) => line.event === event),
    async kill() {
      child.kill("SIGKILL");
      await exitCode;
    },
  };
  await until("the worker starts", () => log.length > 0 || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(`The worker ended with ${child.exitCode}.`);
  return worker;
}
