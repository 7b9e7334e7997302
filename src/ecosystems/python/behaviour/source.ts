// Values as Python writes them, and the types that declare them.
import type { BehaviourRules } from "../../../project/behaviour.js";
import { type Call, isCode, isMapping, type Value } from "../../../project/values.js";

const converted = (callee: string, value: Value, type: string): Call => ({ callee, args: [{ value, type }] });
const stream = (name: string): Call => ({ callee: name, imports: [{ from: "io", name }], args: [] });

export const pythonTypes: Pick<BehaviourRules, "types" | "anyType" | "missing" | "infinity"> = {
  types: [
    [/\b(str|Text|AnyStr)\b/, "a"],
    [/\bbytes\b/, converted("bytes", "a", "str")],
    [/\b(int|float)\b/, 1],
    [/\bfloat\b/, 0.5],
    [/\bbool\b/, true],
    [/\bbool\b/, false],
    [/\b(list|List|Sequence|Iterable|Collection)\b/, []],
    [/\b(tuple|Tuple)\b/, converted("tuple", [], "list")],
    [/\b(dict|Dict|\w*Mapping)\b/, { entries: [] }],
    [/\b(IO|TextIO)\b/, stream("StringIO")],
    [/\b(IO|BinaryIO)\b/, stream("BytesIO")],
    [/\bNone(Type)?\b/, null],
  ],
  anyType: /^(\w+\.)?(Any|object)\b|\| (\w+\.)?Any\b/,
  missing: [null],
  infinity: { code: 'float("inf")' },
};

function bytesOf(text: string): string {
  const bytes = [...text].flatMap((each) => (each <= "\xff" ? [each.charCodeAt(0)] : [...Buffer.from(each)]));
  const escaped = (byte: number) => `\\x${byte.toString(16).padStart(2, "0")}`;
  return `b"${String.fromCharCode(...bytes).replace(/[^ -~]|["\\]/g, (each) => escaped(each.charCodeAt(0)))}"`;
}

/** For the types that have a literal and no shape of their own among the values. */
function literalOf({ callee, on, args }: Call): string | undefined {
  const value = on === undefined && args?.length === 1 ? args[0]?.value : undefined;
  if (callee === "bytes" && typeof value === "string") return bytesOf(value);
  if (callee === "float" && typeof value === "number") return /[.e]/.test(`${value}`) ? `${value}` : `${value}.0`;
  if (callee === "tuple" && Array.isArray(value))
    return `(${value.map(sourceOf).join(", ")}${value.length === 1 ? "," : ""})`;
  return undefined;
}

export function sourceOf(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(sourceOf).join(", ")}]`;
  if (isMapping(value)) return `{${value.entries.map((entry) => entry.map(sourceOf).join(": ")).join(", ")}}`;
  if (isCode(value)) return value.code;
  const { callee, on, args } = value;
  const passed = args
    ?.filter(({ isOmitted }) => !isOmitted)
    .map(({ name, isNamed, value }) => `${isNamed ? `${name}=` : ""}${sourceOf(value)}`);
  const callable = on === undefined ? callee : [sourceOf(on), callee].filter(Boolean).join(".");
  return literalOf(value) ?? `${callable}${passed ? `(${passed.join(", ")})` : ""}`;
}
