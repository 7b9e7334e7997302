// Calls that are simpler than a given one, by one step.
import { type Call, isCall, isMapping, partsOf, type Value } from "../../../project/values.js";

/** Without all of the items, then without each half, each quarter, and so on. */
function shorter<T>(items: readonly T[]): T[][] {
  const lists: T[][] = [];
  for (let size = items.length; size > 0; size >>= 1) {
    for (let at = 0; at < items.length; at += size) lists.push(items.toSpliced(at, size));
  }
  return lists;
}

function simpler(value: Value): Value[] {
  if (typeof value === "string") return shorter([...value]).map((characters) => characters.join(""));
  if (typeof value === "number") return [0, 1, Math.trunc(value / 10), Math.trunc(value)];
  if (Array.isArray(value)) return shorter(value);
  if (isMapping(value)) return shorter(value.entries).map((entries) => ({ entries }));
  if (!isCall(value)) return [];
  const { args = [], earlier = [] } = value;
  const optional = args.filter(({ isOptional, isOmitted }) => isOptional && !isOmitted);
  return [
    ...shorter(earlier).map((kept) => ({ ...value, earlier: kept })),
    ...shorter(optional).map((kept) => ({
      ...value,
      args: args.map((each) => (optional.includes(each) && !kept.includes(each) ? { ...each, isOmitted: true } : each)),
    })),
  ];
}

export function simplerCalls(call: Call): Call[] {
  // The difference may lie in an earlier call, so that the later ones add nothing.
  const { on, earlier = [] } = call;
  const cutShort = earlier.map((each, index) => ({ ...each, on, earlier: earlier.slice(0, index) }));
  const inParts = partsOf(call)
    .flatMap(({ value, argument, replace }) => (argument?.isOmitted ? [] : simpler(value).map(replace)))
    .filter(isCall);
  return [...cutShort, ...inParts];
}
