// Arguments and result fields that RepoPilot's own tools share. Results have the names that `--json` gives them.
import { z } from "zod";
import { VERDICT_EXIT_CODES } from "../../core/proof.js";
import { Notes } from "../tool.js";

const names = z.array(z.string());

export const checkout = {
  repository: z.string().optional().describe("The folder of a checkout under --allow-path. Default: the server's own"),
};

export const strictness = {
  expect_fix: names.optional().describe("Tests that must fail on the base and pass with the patch, as FILE::NAME"),
  require_fix: z.boolean().optional().describe("Some test must fail on the base and pass with the patch"),
  deep: z.boolean().optional().describe("Also find the changed lines that no test proves or runs. Slower"),
};

export const Lines = z.object({ path: z.string(), start_line: z.int(), end_line: z.int() });

export const Notice = z.object({
  code: z.string(),
  message: z.string(),
  hint: z.string(),
  path: z.string().optional(),
  line: z.int().optional(),
});

const Verdict = z.enum(Object.keys(VERDICT_EXIT_CODES));

const Opinion = z.object({ agent: z.string(), decision: z.string(), summary: z.string(), findings: names });

export const Attempt = z.object({
  schema_version: z.int(),
  run_id: z.string(),
  number: z.int(),
  base_commit: z.string(),
  patch_sha256: z.string(),
  summary: z.string().optional(),
  verdict: Verdict.nullable(),
  assurance: z.string().nullable(),
  reasons: z.array(Notice),
  warnings: z.array(Notice),
  changed_files: names,
  tests: z
    .object({ fixed: names, new_api: names, broken: names, pre_existing: names, flaky: names, passed_count: z.int() })
    .nullable(),
  unproven: z.array(Lines).optional().describe("With deep: hunks that can be reverted without any test noticing"),
  unrun: z.array(Lines).optional().describe("With deep: changed lines that no test runs"),
  not_reached: z.array(Lines).optional().describe("With deep: hunks that there was no time for"),
  audit: Opinion.optional(),
  review: Opinion.optional(),
});

export const Judged = Attempt.extend({ notes: Notes });

export const Run = z.object({
  run_id: z.string(),
  state: z.string(),
  status: z.string().describe("`running` until it stops. `awaiting_approval` and `paused` wait for a person"),
  progress: z.string().optional(),
  score: z.number().nullable(),
  repository: z.string(),
  base_commit: z.string(),
  agent: z.string().nullable(),
  fake: z.boolean().describe("A rehearsal with stand-ins, which proves nothing"),
  spent: z.object({ seconds: z.number(), cost_usd: z.number() }),
  stop_reason: z.string().nullable(),
  stop_hint: z.string().nullable(),
  attempts: z.array(Attempt),
  diff: z.string().optional(),
  notes: Notes,
});
