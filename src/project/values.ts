// Calls and their arguments as data, in no language's syntax. Every value can be written as source code, so the old
// and the new code each build it for themselves, and a person can read it.
import { z } from "zod";
import type { ImportedName } from "../core/deep-findings.js";

export type Value = string | number | boolean | null | Value[] | Mapping | Code | Call;

export interface Mapping {
  entries: [Value, Value][];
}

/** Source code that is never varied, such as the name of a class. */
export interface Code {
  code: string;
  imports?: ImportedName[];
}

export interface Argument {
  value: Value;
  /** The parameter's. */
  name?: string;
  /** It must be passed by its name. */
  isNamed?: boolean;
  isOptional?: boolean;
  /** It is not passed, and `value` is only what it might be. */
  isOmitted?: boolean;
  /** As the parameter declares it. */
  type?: string;
}

export interface Call {
  /** The code that names a function or a constructor, or the name of a member of `on`. Empty to call `on` itself. */
  callee: string;
  on?: Value;
  imports?: ImportedName[];
  /** Left out for a property. */
  args?: Argument[];
  /** Calls of the methods of `on` that come before this one. They have no `on` of their own. */
  earlier?: Call[];
}

const isObject = (value: Value | undefined) => typeof value === "object" && value !== null;
export const isMapping = (value: Value): value is Mapping =>
  isObject(value) && "entries" in value && !Array.isArray(value);
export const isCall = (value: Value): value is Call => isObject(value) && "callee" in value;
export const isCode = (value: Value): value is Code => isObject(value) && "code" in value;

const imports = z.array(z.object({ from: z.string(), name: z.string(), as: z.string().optional() })).optional();
const flag = z.boolean().optional();

const valueSchema: z.ZodType<Value> = z.lazy(() =>
  z.union([
    z.string(),
    z.number(),
    z.boolean(),
    z.null(),
    z.array(valueSchema),
    z.object({ entries: z.array(z.tuple([valueSchema, valueSchema])) }),
    z.object({ code: z.string(), imports }),
    callSchema,
  ]),
);

export const callSchema: z.ZodType<Call> = z.lazy(() =>
  z.object({
    callee: z.string(),
    on: valueSchema.optional(),
    imports,
    args: z
      .array(
        z.object({
          value: valueSchema,
          name: z.string().optional(),
          isNamed: flag,
          isOptional: flag,
          isOmitted: flag,
          type: z.string().optional(),
        }),
      )
      .optional(),
    earlier: z.array(callSchema).optional(),
  }),
);

/** A value inside another, and the means to put something else in its place. */
export interface Part<Whole> {
  value: Value;
  /** Set if the value is a whole argument. */
  argument?: Argument;
  replace(value: Value): Whole;
}

function childrenOf(whole: Value): Part<Value>[] {
  if (Array.isArray(whole)) return whole.map((value, index) => ({ value, replace: (next) => whole.with(index, next) }));
  if (isMapping(whole)) {
    return whole.entries.flatMap(([key, value], index): Part<Value>[] => [
      { value, replace: (next) => ({ entries: whole.entries.with(index, [key, next]) }) },
      { value: key, replace: (next) => ({ entries: whole.entries.with(index, [next, value]) }) },
    ]);
  }
  if (!isCall(whole)) return [];
  const { on, args = [], earlier = [] } = whole;
  return [
    ...(on === undefined ? [] : [{ value: on, replace: (next: Value) => ({ ...whole, on: next }) }]),
    ...earlier.map((value, index) => ({
      value,
      replace: (next: Value) => ({ ...whole, earlier: isCall(next) ? earlier.with(index, next) : earlier }),
    })),
    ...args.map((argument, index) => ({
      value: argument.value,
      argument,
      replace: (value: Value) => ({ ...whole, args: args.with(index, { ...argument, value, isOmitted: false }) }),
    })),
  ];
}

/** The value itself, and all that it is made of. An omitted argument is a part, but what it is made of is not. */
export function partsOf(whole: Value, argument?: Argument): Part<Value>[] {
  const inner = (argument?.isOmitted ? [] : childrenOf(whole)).flatMap((child) =>
    partsOf(child.value, child.argument).map((part) => ({
      ...part,
      replace: (next: Value) => child.replace(part.replace(next)),
    })),
  );
  return [{ value: whole, argument, replace: (next) => next }, ...inner];
}

export function importsOf(whole: Value): ImportedName[] {
  const all = partsOf(whole).flatMap(({ value, argument }) =>
    !argument?.isOmitted && (isCall(value) || isCode(value)) ? (value.imports ?? []) : [],
  );
  return [...new Map(all.map((each) => [each.as ?? each.name, each])).values()];
}
