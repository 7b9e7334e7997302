import type { Progress } from "../core/run.js";

const WIDTH = 20;

/** Returns the function that counts work as done. It reports once for each twentieth, or each `steps`th. */
export function progressBar(progress: Progress, label: string, total: number, steps = WIDTH): (done: number) => void {
  let done = 0;
  let reported = -1;
  const advance = (more: number) => {
    done += more;
    const step = Math.floor((steps * done) / total);
    if (step === reported) return;
    reported = step;
    const bar = "#".repeat(Math.floor((WIDTH * done) / total)).padEnd(WIDTH, "-");
    progress(`${label} [${bar}] ${done} of ${total}`);
  };
  advance(0);
  return advance;
}
