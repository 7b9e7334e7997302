// Whose fault it is that a test wavers.
import type { PairedRuns, Rerun } from "../core/evidence.js";

/** How seldom chance alone may blame the patch, at one look. */
const SIGNIFICANCE = 0.02;

const choose = (n: number, k: number): number => (k < 0 || k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

/** Fisher's exact test: how likely so many of the failures are to fall on the patch's side, if the sides do not differ. */
export function chanceOfSplit({ rounds, failed_on_base, failed_on_patch }: Omit<PairedRuns, "adds_chance">): number {
  const failures = failed_on_base + failed_on_patch;
  let ways = 0;
  for (let onPatch = failed_on_patch; onPatch <= rounds; onPatch++)
    ways += choose(rounds, onPatch) * choose(rounds, failures - onPatch);
  return ways / choose(2 * rounds, failures);
}

export function blamesPatch(paired: PairedRuns): boolean {
  const isExplained = paired.adds_chance && paired.failed_on_base === 0 && paired.failed_on_patch > 0;
  return isExplained || chanceOfSplit(paired) < SIGNIFICANCE;
}

/** A broken test that wavers only on the base is still broken, if it fails so much more often with the patch. */
export function steadinessOf(rerun: Rerun | undefined, isBroken: boolean): "steady" | "flaky" | "made-flaky" {
  if (!rerun || (rerun.steady_on_base && rerun.steady_on_patch)) return "steady";
  // A test that the base does not have is the patch's own.
  const isBlamed = isBroken && (rerun.paired ? blamesPatch(rerun.paired) : rerun.steady_on_base);
  if (!isBlamed) return "flaky";
  return rerun.steady_on_patch ? "steady" : "made-flaky";
}
