// The replies about runs. The compiler holds them to the views in src/app, and the page to them.

import { z } from "@hono/zod-openapi";
import { ACTIONS } from "../../core/review.js";
import { STATES } from "../../core/run.js";
import { STATUSES } from "../../core/status.js";
import { type Rule, WHY_IT_WON } from "../../core/tournament.js";
import { AttemptSchema, NoticeSchema, SpentSchema, strings, time } from "./common.js";

export const StatusSchema = z.enum(STATUSES);

const ArmSchema = z
  .object({
    ...AttemptSchema.pick({ verdict: true, reasons: true, tests: true, changed_files: true, differences: true }).shape,
    name: z.string(),
    patch_sha256: z.string().nullable(),
    failure: z.string().nullable().describe("Why it gave no patch."),
    same_as: z.string().nullable().describe("The earlier arm that gave the same patch."),
    size: z.int().nullable().describe("Added and removed lines outside tests."),
    cross_failures: strings.nullable().describe("The new tests of other arms that fail with this patch."),
  })
  .openapi("Arm");

const TournamentSchema = z.object({
  winner: z.string().nullable(),
  decided_by: z.enum(Object.keys(WHY_IT_WON) as Rule[]).nullable(),
  arms: z.array(ArmSchema),
});

const GrantsSchema = z.object({
  run: z.boolean(),
  live_provider: z.boolean(),
  write: strings,
  max_cost_usd: z.number(),
  unmetered: z.boolean(),
  max_seconds: z.number().optional(),
  agent_hosts: strings.optional(),
  apply: z.boolean(),
});

export const ServerGrantsSchema = GrantsSchema.extend({
  allow_new_dependencies: z.boolean(),
  paths: strings.readonly(),
  hosts: strings.readonly(),
  sandbox: z.string().optional(),
}).openapi("ServerGrants");

export const RunSchema = z
  .object({
    run_id: z.string(),
    kind: z.enum(["verify", "do"]),
    state: z.enum(STATES),
    status: StatusSchema,
    score: z.int().nullable(),
    exit_code: z.int(),
    task: z.string(),
    repository: z.string(),
    repository_id: z.string(),
    base_commit: z.string(),
    agent: z.string().nullable(),
    grants: GrantsSchema,
    plan: z.object({ files: z.array(z.object({ path: z.string(), reasons: strings })), unknowns: strings }).nullable(),
    resume_state: z.enum(STATES).nullable(),
    wake_at: time.nullable(),
    stop_reason: z.string().nullable(),
    stop_hint: z.string().nullable(),
    failure_class: z.string().nullable(),
    created_at: time,
    updated_at: time,
    approved_at: time.nullable(),
    archived_at: time.nullable(),
    job: z.string().nullable(),
    fake: z.boolean(),
    auditor: z.string().nullable(),
    reviewer: z.string().nullable(),
    cancel_requested: z.boolean(),
    correction_rounds: z.int(),
    retries: z.record(z.string(), z.int()).describe("Each role's failures in a row."),
    notes: strings,
    refused_hosts: strings.describe("Where its agents were not let through to."),
    warnings: z.array(NoticeSchema).describe("About how its agents ran."),
    spent: SpentSchema,
    handed_off_from: z.string().nullable(),
    reproduction: strings.nullable().describe("The failing tests that an agent wrote before any patch."),
    tournament: TournamentSchema.nullable(),
    attempts: z.array(AttemptSchema),
  })
  .openapi("Run");

export const OffersSchema = z.object({
  run_id: z.string(),
  actions: z.array(
    z.object({
      action: z.enum(ACTIONS),
      refusal: z.union([NoticeSchema, z.null()]).describe("Why this server may not do it."),
    }),
  ),
});
