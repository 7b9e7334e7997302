import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const BIN = join(import.meta.dirname, "../../bin/repopilot.js");

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs a program to its end, and gives its wall time in seconds with its result. */
export function timed(argv, options = {}) {
  const started = performance.now();
  const result = spawnSync(argv[0], argv.slice(1), { encoding: "utf8", maxBuffer: 2 ** 30, ...options });
  return { ...result, seconds: (performance.now() - started) / 1000 };
}
