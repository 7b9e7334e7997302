// Tells a waiting person how far a suite has come.
import type { Progress } from "../core/run.js";
import { plural } from "../core/text.js";
import type { SuiteProgress } from "../project/results/progress.js";

const EVERY_MS = 1000;

export function progressLine({ done, total }: Omit<SuiteProgress, "running">, elapsedMs: number): string {
  if (!total || done > total) return `${plural(done, "test")} done`;
  const seconds = Math.ceil((elapsedMs * (total - done)) / done / 1000);
  const left = seconds < 90 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  return `${done} of ${plural(total, "test")} done${done > 0 && done < total ? `, about ${left} left` : ""}`;
}

/** `expected` gives the number of tests, for a runner that does not tell it. */
export function tellProgress(progress: Progress, expected: () => number | undefined) {
  let toldMs = 0;
  return ({ done, total }: SuiteProgress, elapsedMs: number): void => {
    if (elapsedMs - toldMs < EVERY_MS) return;
    toldMs = elapsedMs;
    progress(progressLine({ done, total: total || expected() }, elapsedMs), "passing");
  };
}
