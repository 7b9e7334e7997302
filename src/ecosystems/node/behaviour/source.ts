// Values as JavaScript writes them, and the types that declare them.
import type { BehaviourRules } from "../../../project/behaviour.js";
import { isCode, isMapping, type Value } from "../../../project/values.js";

const UNDEFINED = { code: "undefined" };

export const nodeTypes: Pick<BehaviourRules, "types" | "anyType" | "missing" | "infinity"> = {
  types: [
    [/\bstring\b(?!\[)/, "a"],
    [/\bnumber\b(?!\[)/, 1],
    [/\bnumber\b(?!\[)/, 0.5],
    [/\bboolean\b(?!\[)/, true],
    [/\bboolean\b(?!\[)/, false],
    [/\[\]|\b(Readonly)?Array\b|\bIterable\b/, []],
    [/\{\}|\b(object|Record|Partial|\w*(Options|Config|Object))\b/, { entries: [] }],
    [/\bnull\b/, null],
    [/\bundefined\b/, UNDEFINED],
  ],
  anyType: /^(any|unknown|[A-Z])$/,
  missing: [null, UNDEFINED],
  infinity: { code: "Infinity" },
};

function keyOf(key: Value): string {
  // Written plainly, `__proto__` would set the prototype.
  if (typeof key !== "string" || key === "__proto__") return `[${sourceOf(key)}]`;
  return /^[a-z_$][\w$]*$/i.test(key) ? key : sourceOf(key);
}

export function sourceOf(value: Value): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(sourceOf).join(", ")}]`;
  if (isMapping(value)) {
    const entries = [...new Map(value.entries.map(([key, each]) => [keyOf(key), sourceOf(each)]))];
    return entries.length > 0 ? `{ ${entries.map((entry) => entry.join(": ")).join(", ")} }` : "{}";
  }
  if (isCode(value)) return value.code;
  const { callee, on, args } = value;
  const passed = args
    ?.slice(0, args.findLastIndex(({ isOmitted }) => !isOmitted) + 1)
    .map((argument) => sourceOf(argument.isOmitted ? UNDEFINED : argument.value));
  return `${on === undefined ? "" : `${sourceOf(on)}.`}${callee}${passed ? `(${passed.join(", ")})` : ""}`;
}
