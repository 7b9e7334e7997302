// Arguments and result fields that RepoPilot's own tools share. Results have the names that `--json` gives them.
import { z } from "zod";
import { proofOptionsShape, resultSchemas } from "../../core/proof-schema.js";
import { Notes } from "../tool.js";

export const checkout = {
  repository: z.string().optional().describe("The folder of a checkout under --allow-path. Default: the server's own"),
};

export const strictness = proofOptionsShape("mcp");

const result = resultSchemas();

export const { LineRange: Lines, Notice } = result;

/** Without the bookkeeping, which would only fill a model's context. */
export const Attempt = result.Attempt.omit({
  created_at: true,
  agent: true,
  analysis: true,
  score: true,
  spent: true,
  evidence_sha256: true,
  final_evidence_sha256: true,
  approved_at: true,
  accepted_at: true,
  note: true,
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
