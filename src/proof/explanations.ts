// What stored evidence says of single tests.
import { type Evidence, isFooled, type Outcome, wholeSuite } from "../core/evidence.js";
import type { TestSummary } from "../core/proof.js";
import { gapsIn } from "./gaps.js";
import { lookupIn } from "./outcomes.js";

export type Standing =
  "NEW_FAILURE" | "PRE_EXISTING_FAILURE" | "FIXED_IN_OBSERVED_SUITE" | "UNCHANGED_PASS" | "INCONCLUSIVE";

export interface TestExplanation {
  id: string;
  classification: Standing;
  base: Outcome | "missing";
  patch: Outcome | "missing";
  /** The failure's output, or why nothing can be concluded. */
  detail?: string;
}

/** Why nothing at all can be concluded from this evidence, if so. */
export function flawIn({ suites, canaries }: Evidence): string | undefined {
  const [gap] = gapsIn(suites);
  return gap?.message ?? (canaries.some(isFooled) ? "A test that must fail did not." : undefined);
}

/** Agrees with the verdict by construction: the summary says which tests are fixed, broken and flaky. */
export function explanationsOf({ suites }: Evidence, summary: TestSummary): TestExplanation[] {
  const whole = wholeSuite(suites);
  const [inBaseline, inFrozen, inWhole] = [lookupIn(suites.baseline), lookupIn(suites.frozen), lookupIn(whole)];
  const standings = new Map<string, Standing>([
    ...summary.fixed.map((id) => [id, "FIXED_IN_OBSERVED_SUITE"] as const),
    ...summary.pre_existing.map((id) => [id, "PRE_EXISTING_FAILURE"] as const),
    ...summary.broken.map((id) => [id, "NEW_FAILURE"] as const),
  ]);
  const flaky = new Set(summary.flaky);
  const files = new Map([...standings.keys()].map((id) => [id, id]));
  for (const { id, file } of [...suites.baseline.tests, ...whole.tests]) files.set(id, file);

  return [...files].map(([id, file]): TestExplanation => {
    const [base, frozen, patch] = [inBaseline({ id, file }), inFrozen({ id, file }), inWhole({ id, file })];
    const explanation = { id, base: base.outcome, patch: patch.outcome };
    const standing = standings.get(id);
    if (standing) return { ...explanation, classification: standing, detail: patch.message };
    const doubts: [boolean, string][] = [
      [flaky.has(id), "It wavers."],
      [patch.outcome === "failed", "It lacks a dependency that was not installed."],
      [frozen.outcome === "failed", "The patch changes the test, and the base's version fails."],
      [patch.outcome === "missing", "It is gone with the patch."],
      [patch.outcome === "skipped", "It is skipped."],
    ];
    const detail = doubts.find(([applies]) => applies)?.[1];
    return { ...explanation, classification: detail ? "INCONCLUSIVE" : "UNCHANGED_PASS", detail };
  });
}

/** One word for many tests: the worst news first. A test that is skipped on both sides says nothing either way. */
export function overallStanding(explanations: readonly TestExplanation[], wasNamed: boolean): Standing {
  const telling = explanations.filter(({ base, patch }) => wasNamed || base !== "skipped" || patch !== "skipped");
  const order: Standing[] = [
    "NEW_FAILURE",
    "INCONCLUSIVE",
    "PRE_EXISTING_FAILURE",
    "FIXED_IN_OBSERVED_SUITE",
    "UNCHANGED_PASS",
  ];
  return order.find((standing) => telling.some(({ classification }) => classification === standing)) ?? "INCONCLUSIVE";
}
