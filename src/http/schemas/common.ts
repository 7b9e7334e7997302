import { z } from "@hono/zod-openapi";
import { resultSchemas } from "../../core/proof-schema.js";

/** No program can be given a NUL in an argument or a path. */
export const text = (most: number) =>
  z
    .string()
    .min(1)
    .max(most)
    // biome-ignore lint/suspicious/noControlCharactersInRegex: it is the character that is refused
    .regex(/^[^\x00]*$/, "It must not hold a NUL");

/** A whole number in a query or a header. */
export const whole = (least: number, most: number) =>
  z.coerce.number().int().min(least).max(most).openapi({ type: "integer", minimum: least, maximum: most });

/** A query parameter that may be given more than once. */
export const repeatable = <T extends z.ZodType>(item: T) =>
  z.preprocess((given) => [given].flat(), z.array(item).max(100)).optional();

export const flag = z.stringbool({ truthy: ["true"], falsy: ["false"] }).openapi({ type: "boolean" });

export const strings = z.array(z.string());

export const time = z.string().openapi({ format: "date-time" });

export const {
  Notice: NoticeSchema,
  Analysis: AnalysisSchema,
  Spent: SpentSchema,
  Attempt: AttemptSchema,
} = resultSchemas((name, schema) => schema.openapi(name));

const ProblemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    code: z.string().describe("What programs branch on. The command line gives the same."),
    hint: z.string(),
    fields: z.record(z.string(), z.string()).optional().describe("What is wrong with each field that was refused."),
  })
  .openapi("Problem");

export const reply = <T extends z.ZodType>(description: string, schema: T) => ({
  description,
  content: { "application/json": { schema } },
});

export const body = <T extends z.ZodType>(schema: T, required = true) => ({
  required,
  content: { "application/json": { schema } },
});

const problemReply = (description: string) => ({
  description,
  content: { "application/problem+json": { schema: ProblemSchema } },
});

export const PROBLEMS = {
  "4XX": problemReply("Refused: `code` says why, and `hint` what to do."),
  "5XX": problemReply("A provider failed, the server is stopping, or it has a fault."),
};
