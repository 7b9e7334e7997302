// What a deep proof found out about behaviour and weak tests, each at its line.
import { describeComparisons, describeDifference, describeMutant } from "../../src/core/deep-findings.js";
import type { Attempt } from "../api/types.js";
import type { Tone } from "../words.js";

export function deepRemarksOf({
  differences = [],
  comparisons = [],
  surviving_mutants = [],
}: Pick<Attempt, "differences" | "comparisons" | "surviving_mutants">) {
  const at = ({ path, line }: { path: string; line: number }, label: string, tone: Tone, message: string) => ({
    label,
    tone,
    message: `${message}.`,
    path,
    line,
  });
  return [
    ...differences.map((each) =>
      at(each, `Difference ${each.number}`, each.kind === "new_error" ? "warn" : "plain", describeDifference(each)),
    ),
    ...surviving_mutants.map((each) => at(each, "Weak tests", "warn", describeMutant(each))),
    ...comparisons.flatMap((each) => describeComparisons([each]).map((said) => at(each, "Compared", "plain", said))),
  ];
}
