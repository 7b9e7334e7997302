import { groupBy } from "../../core/collections.js";
import type { Notice } from "../../core/errors.js";
import { type Evidence, type Suite, wholeSuite } from "../../core/evidence.js";
import type { ProofOptions } from "../../core/proof.js";
import { NOT_FOUND } from "../../core/shell.js";
import { ecosystems } from "../../ecosystems/ecosystems.js";
import type { Compared, Kind } from "../compare.js";
import type { Inspection } from "../inspection.js";
import { steadinessOf } from "../steadiness.js";

/** All that a verdict is a function of. */
export interface Findings {
  evidence: Evidence;
  compared: Compared[];
  inspection: Inspection;
  /** The source files that the patch adds or changes, less scripts and the like. */
  changedCode?: readonly string[];
  options: Pick<ProofOptions, "expect_fix" | "require_fix">;
}

/** The findings, with flaky tests and those that lack a dependency taken out of their kinds. */
export interface Sorted extends Findings {
  whole: Suite;
  of(kind: Kind): Compared[];
  flaky: Compared[];
  madeFlaky: Compared[];
  lacking: Compared[];
  /** Steps whose program is installed on neither side. */
  unstartable: Compared[];
}

export type Rule = (sorted: Sorted) => Notice[];

const MISSING_DEPENDENCY = [
  /is not installed: /,
  ...ecosystems.flatMap(({ failures }) => failures.missingDependency ?? []),
];

export function lacksDependency(message = ""): boolean {
  return MISSING_DEPENDENCY.some((shape) => shape.test(message));
}

export function sort(findings: Findings): Sorted {
  const { evidence, compared, inspection } = findings;
  const reruns = new Map(evidence.reruns.map((rerun) => [rerun.id, rerun]));
  const steadiness = ({ id, kind }: Compared) => steadinessOf(reruns.get(id), kind !== "fixed");
  const flaky = compared.filter((test) => steadiness(test) !== "steady");
  const unstartable = compared.filter(
    ({ kind, failure }) => kind === "pre_existing" && failure?.exit_code === NOT_FOUND,
  );
  const isLacking = ({ kind, failure }: Compared) =>
    kind === "broken" && (lacksDependency(failure?.message) || failure?.exit_code === NOT_FOUND);
  const lacking = inspection.uninstalled.length > 0 ? compared.filter(isLacking) : [];
  const setAside = new Set([...flaky, ...lacking, ...unstartable]);
  const byKind = groupBy(compared, (test) => (setAside.has(test) ? undefined : test.kind));
  return {
    ...findings,
    whole: wholeSuite(evidence.suites),
    of: (kind) => byKind.get(kind) ?? [],
    flaky,
    madeFlaky: flaky.filter((test) => steadiness(test) === "made-flaky"),
    lacking,
    unstartable,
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
