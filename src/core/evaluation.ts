// How well a model uses the GitHub tools. This only counts what someone recorded: it calls no model.
import { z } from "zod";
import { type DocumentKind, parseJson } from "./documents.js";
import { UserError } from "./errors.js";
import { listed } from "./text.js";

const Case = z.strictObject({
  id: z.string().min(1),
  category: z.string(),
  question: z.string(),
  ground_truth: z.string(),
  /** Null when the right thing is to call no tool. */
  expected_tool: z.string().nullable(),
  expected_behavior: z.string(),
  allows_write: z.boolean().default(false),
});

const Result = z.strictObject({
  case_id: z.string(),
  answer_correct: z.boolean(),
  completed: z.boolean(),
  hallucinated: z.boolean(),
  selected_tool: z.string().nullable(),
  tool_calls: z.int().min(0),
  latency_ms: z.number().min(0),
  error: z.string().nullish(),
});

export type EvaluationCase = z.infer<typeof Case>;
export type EvaluationResult = z.infer<typeof Result>;

const CASES: DocumentKind<EvaluationCase[]> = {
  schema: z.array(Case).min(1),
  code: "bad-evaluation",
  hint: "It is a JSON array like `cases` in `repopilot eval --json`.",
};

const RESULTS: DocumentKind<EvaluationResult[]> = {
  schema: z.array(Result),
  code: "bad-evaluation",
  hint: `It is a JSON array with one object for each case: ${Object.keys(Result.shape).join(", ")}.`,
};

const repeated = (ids: string[]) => ids.filter((id, index) => ids.indexOf(id) !== index);

export function parseCases(name: string, bytes: Uint8Array): EvaluationCase[] {
  const cases = parseJson(CASES, name, bytes);
  const twice = repeated(cases.map(({ id }) => id));
  if (twice.length === 0) return cases;
  throw new UserError(CASES.code, `${name} has more than one case named ${listed(twice)}.`, "Rename one.");
}

export function parseResults(name: string, bytes: Uint8Array): EvaluationResult[] {
  return parseJson(RESULTS, name, bytes);
}

/** Hosts put their own prefix on a tool's name, as in `mcp__repopilot__get_file`. */
const toolOf = (name: string | null) =>
  name
    ?.trim()
    .toLowerCase()
    .split(/__|[./]/)
    .at(-1) || null;

/** Needs exactly one result for each case, so that leaving out the failures cannot raise a score. */
export function score(cases: readonly EvaluationCase[], results: readonly EvaluationResult[]) {
  const expected = new Map(cases.map(({ id, expected_tool }) => [id, toolOf(expected_tool)]));
  const ids = results.map(({ case_id }) => case_id);
  const faults = {
    "a result for the unknown case": ids.filter((id) => !expected.has(id)),
    "more than one result for": repeated(ids),
    "no result for": [...expected.keys()].filter((id) => !ids.includes(id)),
  };
  for (const [fault, named] of Object.entries(faults)) {
    if (named.length > 0) {
      throw new UserError(RESULTS.code, `There is ${fault} ${listed(named)}.`, "Record each case exactly once.");
    }
  }
  const mean = (of: (result: EvaluationResult) => number | boolean) =>
    results.reduce((sum, result) => sum + Number(of(result)), 0) / results.length;
  return {
    case_count: results.length,
    answer_accuracy: mean((result) => result.answer_correct),
    task_completion_rate: mean((result) => result.completed),
    hallucination_rate: mean((result) => result.hallucinated),
    tool_selection_accuracy: mean((result) => toolOf(result.selected_tool) === expected.get(result.case_id)),
    average_tool_calls: mean((result) => result.tool_calls),
    average_latency_ms: mean((result) => result.latency_ms),
    error_count: results.filter((result) => result.error).length,
  };
}
