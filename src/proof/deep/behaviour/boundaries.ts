// Each plain value in each argument's place, which chance alone may never try.
import { groupBy } from "../../../core/collections.js";
import { type BehaviourRules, examplesOf } from "../../../project/behaviour.js";
import type { Call, Value } from "../../../project/values.js";

export const PLAIN_VALUES: Value[] = ["", "a", "0", 0, 1, -1, 0.5, true, false, [], ["a"], [1, 2], { entries: [] }];

/** Of the smallest seed of each function that is called. */
export function boundaryCalls(rules: BehaviourRules, seeds: readonly Call[]): Call[] {
  const sizeOf = (call: Call) => rules.sourceOf(call).length;
  return [...groupBy(seeds, ({ callee }) => callee).values()].flatMap((alike) => {
    const call = alike.reduce((smallest, each) => (sizeOf(each) < sizeOf(smallest) ? each : smallest));
    const { args = [] } = call;
    return args.flatMap((argument, index) =>
      [...(examplesOf(rules, argument.type) ?? PLAIN_VALUES), ...rules.missing].map((value) => ({
        ...call,
        args: args.with(index, { ...argument, value, isOmitted: false }),
      })),
    );
  });
}
