import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { BIN } from "../support/timing.js";

/**
 * Times `verify` on a patch, as a multiple of `bare` seconds. With `endsIfWidened`, it is ended as soon as it says that
 * it runs every test, and then has no verdict and no time.
 */
export function verifier({ folder, db, base, bare }) {
  return async (diff, flags, endsIfWidened) => {
    const started = performance.now();
    const args = [BIN, "verify", "--patch", "-", "--base", base, "--json", "--db", db, ...flags];
    const child = spawn(process.execPath, args, { cwd: folder });
    child.stdin.end(diff);
    let widened;
    child.stderr.on("data", (chunk) => {
      widened ??= /^Running every test, since (.*)/m.exec(chunk)?.[1];
      if (widened && endsIfWidened && !child.killed) child.kill("SIGINT");
    });
    const [stdout] = await Promise.all([text(child.stdout), once(child, "close")]);
    if (child.killed) return { widened };
    const seconds = (performance.now() - started) / 1000;
    const { verdict, not_run = [] } = JSON.parse(stdout);
    return {
      verdict,
      widened,
      left: not_run.find(({ why }) => why.includes("--"))?.what,
      seconds,
      ratio: seconds / bare,
    };
  };
}
