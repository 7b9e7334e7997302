// A tournament's result in words, for the terminal and the review page.
import type { Notice } from "./errors.js";
import { firstLine, listed } from "./text.js";

/** For each rule that can set a winner apart. */
export const WHY_IT_WON = {
  "only-pass": "it is the only patch that passes",
  "fixed-tests": "it fixes the most of the base's failing tests",
  "cross-tests": "it fails the fewest of the other arms' new tests",
  "shows-fix": "its own test shows a fix",
  size: "tests do not set the best apart, and it is the smallest",
  order: "neither tests nor size set the best apart, and it came first",
};

export type Rule = keyof typeof WHY_IT_WON;

interface Outcome {
  failure: string | null;
  same_as: string | null;
  reasons: readonly Notice[];
  cross_failures: string[] | null;
}

/** What most counts against an arm, or nothing. */
export function remarkOn({ failure, same_as, reasons, cross_failures }: Outcome): string {
  if (same_as) return `the same patch as ${same_as}`;
  if (cross_failures?.length) return `fails ${listed(cross_failures, 2)}`;
  return firstLine(failure ?? reasons[0]?.message ?? "", 100);
}
