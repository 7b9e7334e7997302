// Inputs near those that the suite passes.
import fc, { type Arbitrary } from "fast-check";
import { groupBy } from "../../../core/collections.js";
import { type BehaviourRules, examplesOf } from "../../../project/behaviour.js";
import { type Call, isCall, isCode, isMapping, type Part, partsOf, type Value } from "../../../project/values.js";
import { PLAIN_VALUES } from "./boundaries.js";
import type { Visitors } from "./corpus.js";
import { type Hints, mentionsChange } from "./hints.js";
import { isMissing, passedIn, placeOf } from "./usual.js";
import { textVariations } from "./vary-text.js";
import { among, weighted } from "./weighted.js";

const EDGE_NUMBERS = [0, 1, -1, 2, 10, 100, 255, 256, 1000, 65536, 999_999, 10 ** 15 + 1];

/** The arbitrary variations of any value, for one function. */
function variationsFor(rules: BehaviourRules, seeds: readonly Call[], hints: Hints) {
  const { changed, nearby } = hints;
  const parts = passedIn(seeds);
  const seen = (wanted: (part: Part<Value>) => boolean) => [
    ...new Map(parts.filter(wanted).map(({ value }) => [JSON.stringify(value), value])).values(),
  ];
  const seenTexts = seen(({ value }) => typeof value === "string").map(String);
  const ofText = textVariations(hints, seenTexts);
  const near = (numbers: number[]) => among(numbers.flatMap((each) => [each, each - 1, each + 1, -each]));
  const number = weighted([3, near(changed.numbers)], [1, near(nearby.numbers)], [3, among(EDGE_NUMBERS)]);
  const anything = weighted<Value>(
    [3, among(PLAIN_VALUES)],
    [2, among(rules.missing)],
    [2, among([true])],
    [2, ofText("")],
    [1, number],
  );
  const key = weighted(
    [4, among([...changed.names, ...changed.texts])],
    [3, among([...nearby.names, ...nearby.texts])],
    [1, ofText("")],
  );
  const entries = seen(({ value }) => isMapping(value)).flatMap((each) => (isMapping(each) ? each.entries : []));
  const entry = weighted<[Value, Value]>(
    [3, fc.tuple(key, anything)],
    [3, among(entries.filter(([name]) => changed.names.includes(String(name))))],
    [3, among(entries.filter(([name]) => nearby.names.includes(String(name))))],
    [1, among(entries)],
  );
  const ofItems = <T>(items: T[], item: Arbitrary<T>): Arbitrary<T[]> =>
    weighted(
      [1, fc.constant([])],
      [2, fc.shuffledSubarray(items)],
      [5, fc.tuple(fc.nat(items.length), item).map(([at, added]) => items.toSpliced(at, 0, added))],
    );

  function ofSameKind(value: Value): Arbitrary<Value> | undefined {
    if (typeof value === "string") return ofText(value);
    if (typeof value === "boolean") return fc.constant(!value);
    if (typeof value === "number")
      return weighted<Value>(
        [12, number],
        [8, near([value, value * 10])],
        [4, fc.integer({ min: -99, max: 999 })],
        [1, fc.constant(rules.infinity)],
      );
    if (Array.isArray(value))
      return ofItems(value, weighted([2, among(value)], [1, anything], [1, among(rules.missing)]));
    return isMapping(value) ? ofItems(value.entries, entry).map((entries) => ({ entries })) : undefined;
  }

  const peersOf = new Map<string, Value[]>();
  return (part: Part<Value>): Arbitrary<Value> => {
    const { value, argument } = part;
    const declared = examplesOf(rules, argument?.type);
    const isLoose = argument?.isOmitted || isMissing(rules, value);
    const place = placeOf(part);
    if (!peersOf.has(place))
      peersOf.set(
        place,
        seen((each) => placeOf(each) === place),
      );
    const literals = [...nearby.texts, ...nearby.numbers].filter((each) => typeof each === typeof value);
    const fractions = typeof value === "number" && (!declared || declared.includes(0.5));
    const ofDeclared = among(declared ?? [])?.chain((each) => weighted([1, fc.constant(each)], [1, ofSameKind(each)]));
    return weighted<Value>(
      [12, ofSameKind(value)],
      [4, among(literals)],
      [2, fractions ? among([value + 0.5, value / 3]) : undefined],
      [isLoose ? 12 : 2, among(peersOf.get(place) ?? [])],
      [isLoose ? 12 : 2, declared ? ofDeclared : anything],
      [1, fc.constant(value)],
      [1, declared && among(rules.missing)],
    );
  };
}

/** The calls that have come to each changed statement, and to each statement. */
export interface Origins {
  atChange: readonly Visitors[];
  anywhere: readonly Visitors[];
}

/** Gives calls that differ from an earlier one in up to three places. A `round` always gives the same. */
export type Vary = (origins: Origins, count: number, round: number) => Call[];

/** There must be a seed. */
export function varying(rules: BehaviourRules, seeds: readonly Call[], hints: Hints): Vary {
  const variationsOf = variationsFor(rules, seeds, hints);
  const weightOf = ({ value, argument }: Part<Value>) => {
    if (argument?.name && hints.changed.names.includes(argument.name)) return 12;
    if (argument?.isOmitted) return hints.nearby.names.includes(argument.name ?? "") ? 3 : 1;
    if (argument && !argument.name && isCode(value)) return 1;
    // A receiver, or an earlier call, is varied through its own arguments.
    return argument ? 6 : isCall(value) ? 0 : 2;
  };
  const varied = (call: Call): Arbitrary<Call> => {
    const parts = partsOf(call).flatMap((part) => Array.from({ length: weightOf(part) }, () => part));
    const changed = among(parts)?.chain((part) => variationsOf(part).map(part.replace));
    return changed?.map((each) => (isCall(each) ? each : call)) ?? fc.constant(call);
  };
  const evenly = (calls: readonly Call[]) => among(calls)?.chain(varied);
  // Each function on the way to the changed one gets its share, however seldom the suite calls it.
  const byCallee = [...groupBy(seeds, ({ callee }) => callee).values()].map(evenly);
  const telling = evenly(seeds.filter((seed) => mentionsChange(seed, hints)));
  const ofSeed = weighted([byCallee.length, telling], ...byCallee.map((each) => [1, each] as const));
  // The fewer calls have come to a statement, the more there is left to find around it.
  const rarely = ({ calls, count }: Visitors) => [Math.ceil(1000 / count), among(calls)?.chain(varied)] as const;
  const byPlace = (lists: readonly Visitors[]) => (lists.length > 0 ? weighted(...lists.map(rarely)) : undefined);
  return ({ atChange, anywhere }, count, round) => {
    const once = weighted([3, ofSeed], [4, byPlace(atChange)], [3, byPlace(anywhere)]);
    const calls = weighted([5, once], [4, once.chain(varied)], [1, once.chain(varied).chain(varied)]);
    return fc.sample(fc.noBias(calls), { numRuns: count, seed: round });
  };
}
