// A run and its attempts. These types are stored and printed as they are, so their fields are public.

import type { Notice } from "./errors.js";
import type { Analysis, Plan } from "./plan.js";
import type { Judgement, ProofOptions } from "./proof.js";
import type { Rule } from "./tournament.js";

export const STATES = [
  "CREATED",
  "PLAN_VALIDATION",
  "PLANNED",
  "BASELINE_VALIDATION",
  "IMPLEMENTATION",
  "SCOPE_VALIDATION",
  "AWAITING_APPROVAL",
  "FAST_TESTS",
  "AUDIT",
  "REVIEW",
  "CORRECTION",
  "FINAL_TESTS",
  "READY_FOR_HUMAN_REVIEW",
  "APPLYING",
  "APPLIED",
  "UNDOING",
  "UNDONE",
  "PAUSED_QUOTA",
  "PAUSED_HUMAN_DECISION",
  "FAILED",
  "CANCELLED",
  "REJECTED",
] as const;
export type State = (typeof STATES)[number];

export const FAILURE_CLASSES = [
  "RETRYABLE_QUOTA",
  "RETRYABLE_TIMEOUT",
  "RETRYABLE_AGENT_ERROR",
  "MECHANICAL_OUTPUT_ERROR",
  "JOB_CONFIGURATION_ERROR",
  "SCOPE_VIOLATION",
  "TEST_FAILURE",
  "REVIEW_FORMAT_ERROR",
  "SCIENTIFIC_DECISION_REQUIRED",
  "SECURITY_VIOLATION",
  "INTERNAL_ORCHESTRATOR_ERROR",
] as const;

export type FailureClass = (typeof FAILURE_CLASSES)[number];

/** What the user allowed. Nothing is implied. */
export interface Grants {
  run: boolean;
  live_provider: boolean;
  /** Files, folders and globs that a patch may touch. Empty puts no bound on it. */
  write: string[];
  max_cost_usd: number;
  unmetered: boolean;
  max_seconds?: number;
  /** The hosts that agents may reach besides their providers'. */
  agent_hosts?: string[];
  apply: boolean;
}

export const NO_GRANTS: Grants = {
  run: false,
  live_provider: false,
  write: [],
  max_cost_usd: 0,
  unmetered: false,
  apply: false,
};

/** The pinned code. It can be rebuilt anywhere from the commit and the store. */
export interface Base {
  commit: string;
  /** The stored diff from the commit to the uncommitted files, when those are part of the base. */
  uncommitted_sha256?: string;
  /** The stored git pack of what the checkout lacked of the commit: a pull request's merge base may not be fetched. */
  pack_sha256?: string;
}

/** What a `verify` judged and against what, in words. */
export interface Subject {
  patch: string;
  base: string;
  /** The patch is made of commits, so its evidence holds wherever the checkout goes. */
  is_committed?: boolean;
  /** What the user may think was judged, and was not. They do not bear on the verdict. */
  warnings: Notice[];
}

/** Who takes a role. */
export interface AgentChoice {
  /** `model`, `replay`, a provider's name, or `command`. */
  name: string;
  /** The argv of `command`. */
  command?: string[];
  timeout_seconds?: number;
}

export type Role = "implementer" | "auditor" | "reviewer";

export interface RetryPolicy {
  /** The wait after each failure in a row; the last one repeats. */
  delays_seconds: number[];
  /** Tries in a row, the first included. */
  max_attempts: number;
  jitter_fraction: number;
}

export const DEFAULT_RETRY_POLICY: RetryPolicy = {
  delays_seconds: [60, 300, 900, 1800, 3600],
  max_attempts: 8,
  jitter_fraction: 0.1,
};

/** What a job file adds to a task. */
export interface JobTerms {
  name: string;
  /** Of the job's values, so comments and layout do not count. */
  sha256: string;
  gates: {
    allow_network: boolean;
    allow_git_writes: boolean;
    require_clean_baseline: boolean;
    max_changed_files: number;
    max_context_bytes: number;
  };
  /** Each is left out when it is the command of the proof. */
  baseline_command?: string;
  final_command?: string;
  invariants: string[];
  repair_malformed_output: boolean;
  retry_policy: RetryPolicy;
}

/** What work has used. `seconds` leaves out the time in which a run waits. */
export interface Spent {
  seconds: number;
  cost_usd: number;
  input_tokens: number;
  output_tokens: number;
}

export const NOTHING_SPENT: Spent = { seconds: 0, cost_usd: 0, input_tokens: 0, output_tokens: 0 };

/** What a run takes over from the one that was handed off. */
export interface Inheritance {
  run_id: string;
  spent: Spent;
  facts: string[];
  /** The partial patch, if it carries over. */
  patch?: Pick<Attempt, "patch_sha256" | "changed_files" | "evidence_sha256">;
}

/** One source of a patch in a tournament: an agent, or a stored `Draft`. */
export interface Arm {
  name: string;
  agent?: AgentChoice;
  supplied_sha256?: string;
}

export interface ArmResult {
  name: string;
  /** Its judged patch. Left out if it gave none. */
  draft?: Draft;
  /** Why it gave none. */
  failure?: string;
  /** The earlier arm that gave the same patch. */
  same_as?: string;
  /** Added and removed lines outside tests. This and the next are there when several arms pass. */
  size?: number;
  /** The new tests of other arms that fail with this patch. */
  cross_failures?: string[];
  /** Under `--deep` or `--reproduce`. Each has what the winner does as `before`. */
  differences?: Judgement["differences"];
}

export interface Tournament {
  arms: ArmResult[];
  winner?: string;
  decided_by?: Rule;
}

/** What was asked for. It never changes after the run is created. */
export interface RunSpec {
  kind: "verify" | "do";
  task: string;
  /** The checkout's root. */
  repository: string;
  base: Base;
  /** Left out for `do`, and by earlier releases. */
  subject?: Subject;
  grants: Grants;
  proof: ProofOptions;
  /** Left out for a plan, and for `verify`. */
  implementer?: AgentChoice;
  /** Names the stored `Draft` of a patch that came with the request: that of `verify`, or of `replay`. */
  supplied_sha256?: string;
  /** The hash of a patch whose `NEEDS_REVIEW` a person has settled beforehand. */
  accept?: string;
  max_attempts: number;
  retrieval_limit: number;
  auditor?: AgentChoice;
  reviewer?: AgentChoice;
  job?: JobTerms;
  /** Stand-ins take every role and no test runs, so nothing is proven and nothing can be applied. */
  fake?: boolean;
  arms?: Arm[];
  /** An agent writes a failing test before any patch. */
  reproduce?: boolean;
  inherited?: Inheritance;
}

export interface Run {
  id: string;
  /** Rises with each event; a write that expects another version loses. */
  version: number;
  state: State;
  spec: RunSpec;
  created_at: string;
  updated_at: string;
  plan?: Plan;
  /** Where a paused run goes on. */
  resume_state?: State;
  /** When a paused run is due to go on by itself. */
  wake_at?: string;
  stop_reason?: string;
  stop_hint?: string;
  failure_class?: FailureClass;
  approved_at?: string;
  archived_at?: string;
  /** The stored old and new bytes of an apply. */
  journal_sha256?: string;
  spent?: Spent;
  /** Each role's failures in a row. */
  retries?: Partial<Record<Role, number>>;
  /** What people said when they let the run go on. Every agent is told. */
  notes?: string[];
  /** Rises when an agent is to be asked afresh, so that its recorded replies are not used again. */
  fresh_asks?: number;
  tournament?: Tournament;
  reproduction?: Reproduction;
  /** Where its agents were not let through to. */
  refused_hosts?: string[];
  /** About how its agents ran. They do not bear on a verdict. */
  warnings?: Notice[];
}

/** A patch of tests that fail on the base. */
export interface Reproduction extends Pick<Draft, "patch_sha256" | "changed_files"> {
  tests: string[];
  output: string;
}

/** An auditor's or a reviewer's answer about one patch. */
export interface Opinion {
  agent: string;
  decision: "APPROVE" | "REQUEST_CHANGES" | "HUMAN_DECISION";
  summary: string;
  findings: string[];
  /** It was given earlier, for the same diff. */
  cached?: boolean;
  /** When a person settled its `HUMAN_DECISION`. */
  settled_at?: string;
}

/** The judgement's fields are there once the patch is judged. */
export interface Attempt extends Partial<Judgement> {
  number: number;
  created_at: string;
  agent?: string;
  summary?: string;
  analysis?: Analysis;
  /** Names the stored diff: the regenerated one, or the text as given if it does not apply. */
  patch_sha256: string;
  changed_files: string[];
  /** Names the stored `Evidence`. */
  evidence_sha256?: string;
  /** When a person let this patch run. */
  approved_at?: string;
  /** When a person settled its `NEEDS_REVIEW`. */
  accepted_at?: string;
  /** What a person asked to have changed. */
  note?: string;
  audit?: Opinion;
  review?: Opinion;
  /** Names the stored `Evidence` of a job's `final` command. */
  final_evidence_sha256?: string;
  /** What making, proving and reviewing it used. */
  spent?: Spent;
}

/** An attempt before it has a place in a run. */
export type Draft = Omit<Attempt, "number" | "created_at">;

export interface RunEvent {
  seq: number;
  at: string;
  type: string;
  data: Record<string, unknown>;
  previous_hash: string;
  hash: string;
}

/** A step cannot go on, for a reason with a class. The run decides between a retry, a pause and the end. */
export class StepFailure extends Error {
  constructor(
    readonly failureClass: FailureClass,
    message: string,
    readonly hint: string,
    /** When the provider says that its limit resets. */
    readonly retryAt?: Date,
  ) {
    super(message);
  }
}

/** Tells a waiting person what is going on. A `passing` message is soon out of date, and a `finding` should stay in view. */
export type Progress = (message: string, kind?: "passing" | "finding") => void;
