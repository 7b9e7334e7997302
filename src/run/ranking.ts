// Which arm of a tournament goes on.

import { isAccepting, type Verdict } from "../core/proof.js";
import type { ArmResult, Draft, Tournament } from "../core/run.js";
import type { Rule } from "../core/tournament.js";

export type Entrant = ArmResult & { draft: Draft };

/** A passing arm, with the count of the base's own failing tests that it fixes. */
export type Finalist = Entrant & { fixed_in_base: number };

/** Lower is better. The first rule that leaves one arm decides. */
const RULES: ReadonlyArray<readonly [Rule, (arm: Finalist) => number]> = [
  ["fixed-tests", ({ fixed_in_base }) => -fixed_in_base],
  ["cross-tests", ({ cross_failures = [] }) => cross_failures.length],
  ["shows-fix", ({ draft }) => Number(draft.verdict === "NO_REGRESSION")],
  ["size", ({ size = 0 }) => size],
];

const NEAREST_FIRST: ReadonlyArray<Verdict | undefined> = ["NEEDS_REVIEW", "FAIL", "INCONCLUSIVE", "REFUSED"];

/** Identical patches count once. */
export function entrantsOf(arms: readonly ArmResult[]): Entrant[] {
  return arms.filter((arm): arm is Entrant => arm.draft !== undefined && arm.same_as === undefined);
}

export function passes({ draft }: Entrant): boolean {
  return draft.verdict !== undefined && isAccepting(draft.verdict);
}

export function rank(finalists: readonly Finalist[]): Pick<Tournament, "winner" | "decided_by"> {
  let left = finalists;
  for (const [decided_by, measure] of RULES) {
    const best = Math.min(...left.map(measure));
    left = left.filter((arm) => measure(arm) === best);
    if (left.length === 1) return { winner: left[0]?.name, decided_by };
  }
  return { winner: left[0]?.name, decided_by: "order" };
}

/** With no pass, this arm's patch goes on to a person or to its correction. */
export function nearestMiss(entrants: readonly Entrant[]): Entrant | undefined {
  const distance = ({ draft }: Entrant) => NEAREST_FIRST.indexOf(draft.verdict);
  const broken = ({ draft }: Entrant) => draft.tests?.broken.length ?? 0;
  return entrants.toSorted((a, b) => distance(a) - distance(b) || broken(a) - broken(b))[0];
}
