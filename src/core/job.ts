// The job file: a task with its agents, gates and retry policy.
import { z } from "zod";
import type { DocumentKind } from "./documents.js";
import { DEFAULT_RETRY_POLICY } from "./run.js";
import { findSecrets } from "./secrets.js";

const SHELL_SYNTAX = /&&|[|;<>`\n]|\$\(/;
const YEAR_SECONDS = 365 * 24 * 3600;

/** Each role's older key, named after the agent that first took it. */
export const OLDER_KEYS = { implementer: "codex", auditor: "agy", reviewer: "claude_reviewer" } as const;

const text = z.string().trim().min(1, "must not be empty");
const wholeNumber = (least: number) => z.number().int().min(least);
/** YAML reads a heading with nothing under it as null. */
const section = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? {}, schema);

/** A command is stored as it is, since it must run as it is. */
const withoutSecret = (word: z.ZodString) =>
  word.refine((value) => findSecrets(value).length === 0, "holds a secret, which would be stored with the run");

const relative = text
  .refine((path) => !/^[/~]/.test(path) && !path.split("/").includes(".."), "must be a relative path without ..")
  .refine((path) => !path.includes("\\"), "must have / between its folders");
const literal = relative.refine((path) => !/[*?{]/.test(path), "has a wildcard, which needs {kind: glob, pattern}");

const allowedPath = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({ kind: z.literal("file"), path: literal }),
    z.strictObject({ kind: z.literal("tree"), path: literal }),
    z.strictObject({ kind: z.literal("glob"), pattern: relative }),
  ],
  "must be {kind: file, path}, {kind: tree, path} or {kind: glob, pattern}",
);

const testCommand = withoutSecret(text).optional();
const testCommands = z
  .strictObject({
    baseline: testCommand,
    fast: testCommand,
    final: testCommand,
    allow_shell: z.boolean().default(false),
  })
  .superRefine(({ allow_shell, ...commands }, context) => {
    for (const [key, line] of Object.entries(commands)) {
      if (allow_shell || !SHELL_SYNTAX.test(line ?? "")) continue;
      context.addIssue({ code: "custom", path: [key], message: "has shell syntax, which needs allow_shell: true" });
    }
  });

const agent = z
  .preprocess(
    (value) => (typeof value === "string" ? { provider: value } : value),
    z
      .strictObject({
        provider: text.toLowerCase().optional(),
        command: z
          .array(withoutSecret(z.string()), "must be a list of words, such as [my-agent, --json]")
          .min(1)
          .optional(),
        timeout_seconds: z.number().positive().max(YEAR_SECONDS).default(3600),
      })
      .refine(({ provider, command }) => provider ?? command, "needs a provider or a command"),
  )
  .nullish();

const agents = z
  .strictObject({
    implementer: agent,
    auditor: agent,
    reviewer: agent,
    codex: agent,
    agy: agent,
    claude_reviewer: agent,
    /** Read and never called: the run machine supervises. */
    claude_supervisor: agent,
  })
  .superRefine((named, context) => {
    for (const [role, older] of Object.entries(OLDER_KEYS)) {
      if (role in named && older in named)
        context.addIssue({ code: "custom", path: [older], message: `is another name for ${role}; keep one` });
    }
  });

const schema = z
  .strictObject({
    name: text.max(200),
    objective: text.max(100_000),
    repository: text,
    allowed_paths: z.array(allowedPath).min(1, "must have at least one entry"),
    test_commands: section(testCommands),
    agents: section(agents),
    retry_policy: section(
      z.strictObject({
        delays_seconds: z
          .array(z.number().min(0).max(YEAR_SECONDS))
          .min(1)
          .default(DEFAULT_RETRY_POLICY.delays_seconds),
        max_attempts: wholeNumber(1).default(DEFAULT_RETRY_POLICY.max_attempts),
        jitter_fraction: z.number().min(0).max(1).default(DEFAULT_RETRY_POLICY.jitter_fraction),
      }),
    ),
    gates: section(
      z.strictObject({
        allow_network: z.boolean().default(false),
        allow_git_writes: z.boolean().default(false),
        require_clean_baseline: z.boolean().default(false),
        max_changed_files: wholeNumber(1).default(200),
        max_context_bytes: wholeNumber(1).default(2_000_000),
      }),
    ),
    review: section(
      z.strictObject({
        max_correction_rounds: wholeNumber(0).default(3),
        repair_malformed_output_once: z.boolean().default(true),
        /** Left out, the audit runs if an auditor is named. */
        require_agy: z.boolean().optional(),
      }),
    ),
    scientific_invariants: z.preprocess((value) => value ?? [], z.array(text)),
  })
  .refine(({ review, agents: named }) => !review.require_agy || named.auditor || named.agy, {
    path: ["review", "require_agy"],
    message: "needs an auditor under agents",
  });

export type Job = z.infer<typeof schema>;

export const jobDocument: DocumentKind<Job> = {
  schema,
  code: "bad-job",
  hint: "`repopilot init FILE` writes a job with every key, and docs/jobs.md explains them.",
};
