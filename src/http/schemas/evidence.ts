import { z } from "@hono/zod-openapi";
import { CHANGES } from "../../core/review.js";
import { AttemptSchema, strings, time } from "./common.js";

export const EventSchema = z
  .object({
    seq: z.int(),
    at: time,
    type: z.string(),
    data: z.record(z.string(), z.unknown()),
    previous_hash: z.string(),
    hash: z.string(),
  })
  .openapi("Event");

export const SuiteLogSchema = z
  .object({ name: z.string(), command: strings, exit_code: z.int(), duration_ms: z.number(), log: z.string() })
  .openapi("SuiteLog");

export const CheckLogSchema = z
  .object({
    command: z.string(),
    exit_code: z.int(),
    base_exit_code: z.int().optional().describe("There when the command fails with the patch."),
    limit: z.string().optional().describe("The limit that ended it."),
    log: z.string(),
  })
  .openapi("CheckLog");

export const WholeAttemptSchema = AttemptSchema.extend({
  status: z.enum(["not_run", "passed", "failed", "needs_review"]),
  test_exit_code: z.int().nullable(),
  diff: z.string(),
  suites: z.array(SuiteLogSchema),
}).openapi("WholeAttempt");

const outcome = z.enum(["passed", "failed", "skipped", "missing"]);

export const TestRowSchema = z
  .object({
    id: z.string(),
    file: z.string(),
    change: z.enum(CHANGES),
    base: outcome,
    patch: outcome,
    base_message: z.string().optional(),
    patch_message: z.string().optional(),
  })
  .openapi("TestRow");
