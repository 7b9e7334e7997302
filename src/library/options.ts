// JavaScript callers have no compiler, and a misspelt `requireFix` would quietly accept more patches.
import { z } from "zod";
import { UserError } from "../core/errors.js";
import { packagePath } from "../core/package.js";
import { SYMBOL_KINDS } from "../core/plan.js";
import { camelCaseOf, optionsOpenTo } from "../core/proof-options.js";
import { optionSchema } from "../core/proof-schema.js";

const texts = z.array(z.string());
const common = {
  directory: z.string(),
  db: z.string(),
  // `process.env` is no plain object.
  env: z.custom((value) => typeof value === "object" && value !== null, "expected an object"),
  onProgress: z.instanceof(Function),
  signal: z.instanceof(AbortSignal),
};

export const verifyOptions = z
  .strictObject({
    ...common,
    ...Object.fromEntries(optionsOpenTo("library").map(([, option]) => [camelCaseOf(option), optionSchema(option)])),
    revision: z.string(),
    patch: z.union([z.string(), z.instanceof(Uint8Array)]),
    allowWrite: texts,
    accept: z.string(),
  })
  .partial();

export const searchOptions = z
  .strictObject({
    ...common,
    limit: z.int().positive(),
    files: z.boolean(),
    paths: texts,
    kinds: z.array(z.enum(SYMBOL_KINDS)),
  })
  .partial();

export function checked<T>(name: string, schema: z.ZodType<T>, options: unknown): T {
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
  const hint = `${packagePath("docs/library.md")} lists them.`;
  throw new UserError("bad-usage", `The options of ${name} are not valid. ${faults.join("; ")}`, hint);
}
