// The schemas of a proof's options and of its result, from which the faces derive their own.
import { z } from "zod";
import { COMPARISON_STATUSES, DIFFERENCE_KINDS } from "./deep-findings.js";
import { EDITS, type Judgement, TOOL_ORIGINS, VERDICT_EXIT_CODES, type Verdict } from "./proof.js";
import {
  type Face,
  type OpenTo,
  type OptionValue,
  type OptionValues,
  optionsOpenTo,
  type ProofOption,
} from "./proof-options.js";

type ValueSchemas = { [Kind in keyof OptionValues]: z.ZodType<OptionValues[Kind], OptionValues[Kind]> };

const strings = z.array(z.string());
const time = z.string().meta({ format: "date-time" });

const VALUES: ValueSchemas = { switch: z.boolean(), text: z.string(), texts: strings, seconds: z.number().positive() };

/** A face may put tighter bounds on a kind of value. */
export function optionSchema({ kind, help }: ProofOption, bounded: Partial<ValueSchemas> = {}) {
  const sentence = `${help.charAt(0).toUpperCase()}${help.slice(1)}.`;
  return (bounded[kind] ?? VALUES[kind]).optional().describe(sentence);
}

export function proofOptionsShape<F extends Face>(face: F, bounded?: Partial<ValueSchemas>) {
  const entries = optionsOpenTo(face).map(([name, option]) => [name, optionSchema(option, bounded)]);
  return Object.fromEntries(entries) as {
    [Name in OpenTo<F>]: z.ZodOptional<z.ZodType<OptionValue<Name>, OptionValue<Name>>>;
  };
}

/** `named` lets OpenAPI give the parts names of their own. MCP leaves them inline, which every client can read. */
export function resultSchemas(named: <T extends z.ZodType>(name: string, schema: T) => T = (_, schema) => schema) {
  const object = <Shape extends z.ZodRawShape>(name: string, shape: Shape) => named(name, z.object(shape));

  const Notice = object("Notice", {
    code: z.string(),
    message: z.string(),
    hint: z.string(),
    path: z.string().optional(),
    line: z.int().optional(),
  });
  const LineRange = object("LineRange", { path: z.string(), start_line: z.int(), end_line: z.int() });
  const ranges = (description: string) => z.array(LineRange).optional().describe(description);
  const functionPlace = { path: z.string(), line: z.int(), function: z.string() };
  const Behaviour = object("Behaviour", {
    returns: z.string().optional(),
    raises: z.string().optional(),
    message: z.string().optional(),
  });
  const Difference = object("Difference", {
    number: z.int(),
    ...functionPlace,
    kind: z.enum(DIFFERENCE_KINDS),
    imports: z.array(z.object({ from: z.string(), name: z.string(), as: z.string().optional() })),
    setup: strings,
    expression: z.string(),
    before: Behaviour,
    after: Behaviour,
  });
  const Comparison = object("Comparison", {
    ...functionPlace,
    status: z.enum(COMPARISON_STATUSES),
    calls: z.int(),
    calls_at_change: z.int().optional(),
    why: z.string().optional(),
  });

  // `Judgement` is written out since the library's declarations may not name zod. The compiler holds the two together.
  const judgement = {
    verdict: z.enum(Object.keys(VERDICT_EXIT_CODES) as Verdict[]),
    assurance: z.enum(["ASSURANCE_FULL", "ASSURANCE_PARTIAL", "ASSURANCE_NONE"]),
    reasons: z.array(Notice),
    warnings: z.array(Notice),
    tests: z.object({
      fixed: strings,
      new_api: strings,
      broken: strings,
      pre_existing: strings,
      flaky: strings,
      passed_count: z.int(),
    }),
    not_run: z
      .array(object("NotRun", { what: z.string(), why: z.string() }))
      .describe("What was found and not run. The verdict says nothing of it."),
    edited_tests: z
      .array(object("EditedTest", { path: z.string(), name: z.string(), line: z.int(), change: z.enum(EDITS) }))
      .describe(
        "Existing tests whose code or data the patch edits. `extended` keeps every assertion, or a stricter one.",
      ),
    environment: z
      .object({
        tools: z.array(z.object({ name: z.string(), version: z.string(), origin: z.enum(TOOL_ORIGINS) })),
        dependencies_as_of: time.optional(),
      })
      .optional()
      .describe("The toolchains and servers that tests ran on, and the date of their dependencies if not today."),
    unproven: ranges("With `deep`: source hunks that can be reverted without any test noticing."),
    unrun: ranges("With `deep`: changed source lines that no test runs."),
    not_reached: ranges("With `deep`: hunks that there was no time for."),
    differences: z
      .array(Difference)
      .optional()
      .describe("With `deep`: code that does one thing on the base and another with the patch, new errors first."),
    comparisons: z
      .array(Comparison)
      .optional()
      .describe("With `deep`: each changed function, and what came of calling it on both sides."),
    surviving_mutants: z
      .array(
        object("SurvivingMutant", { path: z.string(), line: z.int(), original: z.string(), replacement: z.string() }),
      )
      .optional()
      .describe("With `deep`: small changes to changed lines that no test notices."),
    mutants: z.object({ total: z.int(), tried: z.int() }).optional(),
  } satisfies { [Field in keyof Required<Judgement>]: z.ZodType<Judgement[Field]> };

  const Analysis = object("Analysis", {
    summary: z.string(),
    target_files: strings,
    symbols: strings,
    changes: strings,
    uncertainties: strings,
  });
  const Spent = object("Spent", {
    seconds: z.number(),
    cost_usd: z.number(),
    input_tokens: z.number(),
    output_tokens: z.number(),
  });
  const Opinion = object("Opinion", {
    agent: z.string(),
    decision: z.enum(["APPROVE", "REQUEST_CHANGES", "HUMAN_DECISION"]),
    summary: z.string(),
    findings: strings,
    cached: z.boolean().optional(),
    settled_at: time.optional(),
  });

  const Attempt = object("Attempt", {
    schema_version: z.int(),
    run_id: z.string(),
    number: z.int(),
    created_at: time,
    base_commit: z.string(),
    patch_sha256: z.string(),
    changed_files: strings,
    judged: z.string().optional().describe("For `verify`: what was judged against what."),
    agent: z.string().optional(),
    summary: z.string().optional(),
    analysis: Analysis.optional(),
    ...judgement,
    // These are null until the patch is judged.
    verdict: judgement.verdict.nullable(),
    assurance: judgement.assurance.nullable(),
    tests: judgement.tests.nullable(),
    score: z.int().nullable(),
    audit: Opinion.optional(),
    review: Opinion.optional(),
    spent: Spent.optional(),
    evidence_sha256: z.string().optional(),
    final_evidence_sha256: z.string().optional(),
    approved_at: time.optional(),
    accepted_at: time.optional(),
    note: z.string().optional().describe("What a person asked to have changed."),
  });
  return { Notice, LineRange, Analysis, Spent, Attempt };
}
