import { groupBy } from "../../core/collections.js";
import type { Notice } from "../../core/errors.js";
import { type Evidence, type Suite, wholeSuite } from "../../core/evidence.js";
import type { ProofOptions } from "../../core/proof.js";
import type { Compared, Kind } from "../compare.js";
import type { Inspection } from "../inspection.js";

/** All that a verdict is a function of. */
export interface Findings {
  evidence: Evidence;
  compared: Compared[];
  inspection: Inspection;
  options: Pick<ProofOptions, "expect_fix" | "require_fix">;
}

/** The findings, with flaky tests and those that lack a dependency taken out of their kinds. */
export interface Sorted extends Findings {
  whole: Suite;
  of(kind: Kind): Compared[];
  flaky: Compared[];
  madeFlaky: Compared[];
  lacking: Compared[];
}

export type Rule = (sorted: Sorted) => Notice[];

const MISSING_MODULE =
  /is not installed: |No module named|ImportError|Cannot find (module|package)|Failed to (resolve|load)|MODULE_NOT_FOUND|no required module|missing go\.sum|module lookup disabled|no matching package|failed to (download|select)|unresolved import|can't find crate|unlinked crate/;

export function sort(findings: Findings): Sorted {
  const { evidence, compared, inspection } = findings;
  const wavering = new Map(
    evidence.reruns
      .filter((rerun) => !rerun.steady_on_base || !rerun.steady_on_patch)
      .map((rerun) => [rerun.id, rerun]),
  );
  const flaky = compared.filter(({ id }) => wavering.has(id));
  const lacksDependency = ({ kind, failure }: Compared) =>
    kind === "broken" && MISSING_MODULE.test(failure?.message ?? "");
  const lacking = inspection.uninstalled.length > 0 ? compared.filter(lacksDependency) : [];
  const setAside = new Set([...flaky, ...lacking]);
  const byKind = groupBy(compared, (test) => (setAside.has(test) ? undefined : test.kind));
  return {
    ...findings,
    whole: wholeSuite(evidence.suites),
    of: (kind) => byKind.get(kind) ?? [],
    flaky,
    madeFlaky: flaky.filter(({ id, kind }) => kind === "broken" && wavering.get(id)?.steady_on_base),
    lacking,
  };
}

export function notices(code: string, messages: readonly string[], hint: string): Notice[] {
  return messages.map((message) => ({ code, message, hint }));
}

/** One notice, if there is anything to name in it. */
export function about(
  code: string,
  items: readonly string[],
  sentence: (items: readonly string[]) => string,
  hint: string,
): Notice[] {
  return items.length > 0 ? [{ code, message: sentence(items), hint }] : [];
}

export function idsOf(tests: readonly Compared[]): string[] {
  return tests.map(({ id }) => id);
}
