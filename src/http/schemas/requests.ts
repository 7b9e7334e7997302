// Bodies are strict: a misspelt limit or hash must not be passed over in silence.
import { z } from "@hono/zod-openapi";
import { proofOptionsShape } from "../../core/proof-schema.js";
import { STATES } from "../../core/run.js";
import { text } from "./common.js";

const task = text(100_000);
const retrieval_limit = z.int().min(1).max(100).optional().describe("Search results that the context starts from.");
const max_cost_usd = z.number().min(0).optional().describe("At most the server's, which is also the default.");

const texts = z.array(text(1000)).max(1000);
const proof = {
  allow_write: texts.optional().describe("Within the server's, which is also the default."),
  ...proofOptionsShape("http", { text: text(1000), texts, seconds: z.number().positive().max(86_400) }),
};

export const AnalysisRequest = z
  .strictObject({ task, retrieval_limit, max_cost_usd })
  .openapi("AnalysisRequest", { example: { task: "Round totals to the nearest cent." } });

export const NewTask = z
  .strictObject({
    task,
    retrieval_limit,
    max_attempts: z.int().min(1).max(20).optional(),
    agent: text(100).optional().describe("`model` if the server has `--allow-live-provider`; else `none`, a plan."),
    auditor: text(100).optional(),
    reviewer: text(100).optional(),
    replay: z.record(z.string(), z.unknown()).optional().describe("The proposal for the `replay` agent."),
    dry_run: z.boolean().optional(),
    include_uncommitted: z.boolean().optional(),
    run: z.boolean().optional().describe("Run patches without asking. False makes each one wait for approval."),
    apply: z.boolean().optional().describe("Apply the patch after a fresh PASS."),
    max_cost_usd,
    max_seconds: z.number().positive().optional(),
    ...proof,
  })
  .openapi("NewTask", {
    example: { task: "Add a concise docstring to the main CLI entry point.", retrieval_limit: 8, max_attempts: 3 },
  });

export const NewVerification = z
  .strictObject({
    patch: z.string().optional().describe("With neither a patch nor a revision, uncommitted changes are judged."),
    patch_base64: z.base64().optional().describe("For a patch that is not UTF-8."),
    base: text(500).optional().describe("What the patch is against. The default is HEAD."),
    revision: text(500).optional().describe("A commit, or a range A..B."),
    title: text(200).optional(),
    ...proof,
  })
  .refine(({ patch, patch_base64 }) => patch === undefined || patch_base64 === undefined, "Give the patch only once")
  .openapi("NewVerification", { example: { revision: "HEAD" } });

const position = z.int().min(0);

export const DroppedHunks = z
  .strictObject({
    attempt: z.int().min(1).optional().describe("Default: the last."),
    drop: z
      .array(z.strictObject({ file: position, hunk: position.optional() }))
      .min(1)
      .max(10_000)
      .describe("Both count from 0, in the diff's order. Without `hunk`, the file's whole change is dropped."),
  })
  .openapi("DroppedHunks", { example: { drop: [{ file: 0, hunk: 1 }] } });

const patch_sha256 = z
  .string()
  .regex(/^[0-9a-fA-F]{64}$/)
  .optional()
  .describe("The patch that you read. If the run has another by now, nothing is done.");
const state = z.enum(STATES).optional().describe("The state that you saw. If the run has moved on, nothing is done.");
const note = text(10_000).regex(/\S/, "It must not be blank");

export const Decision = z.strictObject({ patch_sha256, state }).openapi("Decision", { example: {} });
export const NotedDecision = z
  .strictObject({ patch_sha256, state, note: note.optional() })
  .openapi("NotedDecision", { example: {} });
export const ChangeRequest = z
  .strictObject({ patch_sha256, state, note })
  .openapi("ChangeRequest", { example: { note: "Round to the nearest cent, not up." } });
