// Orders several patches for one task.
import type { Verdict } from "../../core/proof.js";
import type { AttemptView } from "../runs/views.js";

const BEST_FIRST: readonly (Verdict | null)[] = [
  "PASS",
  "PASS_WITH_PRE_EXISTING_FAILURES",
  "NO_REGRESSION",
  "NEEDS_REVIEW",
  "FAIL",
  "INCONCLUSIVE",
  "REFUSED",
];

/** Lower is better, and an earlier measure outweighs all later ones. */
const MEASURES: ReadonlyArray<(attempt: AttemptView) => number> = [
  ({ verdict }) => BEST_FIRST.indexOf(verdict),
  ({ tests }) => tests?.broken.length ?? 0,
  // A patch can bring any number of tests to fix, so what counts is how few of the base's it leaves failing.
  ({ tests }) => tests?.pre_existing.length ?? 0,
  ({ edited_tests }) => edited_tests.filter(({ change }) => change !== "extended").length,
  ({ assurance }) => Number(assurance !== "ASSURANCE_FULL"),
  ({ changed_files }) => changed_files.length,
];

/** Patches that are level keep their order. */
export function bestFirst<T extends { attempt: AttemptView }>(results: readonly T[]): T[] {
  return results.toSorted(
    (a, b) => MEASURES.map((measure) => measure(a.attempt) - measure(b.attempt)).find(Boolean) ?? 0,
  );
}
