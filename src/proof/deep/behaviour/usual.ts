// Whether a call passes the kinds of value that the suite passes.
import { type BehaviourRules, examplesOf } from "../../../project/behaviour.js";
import { type Call, isCall, isCode, isMapping, type Part, partsOf, type Value } from "../../../project/values.js";

function kindOf(value: Value): string {
  if (isCall(value)) return value.callee;
  return Array.isArray(value) ? "list" : isCode(value) ? "code" : isMapping(value) ? "mapping" : typeof value;
}

/** Parts with the same place can stand in for each other. */
export function placeOf({ argument, value }: Part<Value>): string {
  return argument?.name ?? kindOf(value);
}

export function passedIn(calls: readonly Call[]): Part<Value>[] {
  return calls.flatMap((call) => partsOf(call).slice(1)).filter(({ argument }) => !argument?.isOmitted);
}

export function isMissing({ missing }: BehaviourRules, value: Value): boolean {
  return missing.some((each) => JSON.stringify(each) === JSON.stringify(value));
}

/** An argument may also be of its declared type or, if it has none, be missing. */
export function usualFor(rules: BehaviourRules, seeds: readonly Call[]): (call: Call) => boolean {
  const keyOf = (part: Part<Value>) => `${placeOf(part)} ${kindOf(part.value)}`;
  const seen = new Set(seeds.flatMap((seed) => partsOf(seed)).map(keyOf));
  const isAllowed = ({ argument, value }: Part<Value>) =>
    argument && (examplesOf(rules, argument.type) ?? rules.missing).some((each) => kindOf(each) === kindOf(value));
  return (call) => passedIn([call]).every((part) => seen.has(keyOf(part)) || isAllowed(part));
}
