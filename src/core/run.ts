// A run and its attempts. These types are stored and printed as they are, so their fields are public.
import type { Analysis, Plan } from "./plan.js";
import type { Judgement, ProofOptions } from "./proof.js";

export type State =
  | "CREATED"
  | "PLAN_VALIDATION"
  | "PLANNED"
  | "BASELINE_VALIDATION"
  | "IMPLEMENTATION"
  | "SCOPE_VALIDATION"
  | "AWAITING_APPROVAL"
  | "FAST_TESTS"
  | "AUDIT"
  | "REVIEW"
  | "CORRECTION"
  | "FINAL_TESTS"
  | "READY_FOR_HUMAN_REVIEW"
  | "APPLYING"
  | "APPLIED"
  | "UNDOING"
  | "UNDONE"
  | "PAUSED_QUOTA"
  | "PAUSED_HUMAN_DECISION"
  | "FAILED"
  | "CANCELLED"
  | "REJECTED";

export type FailureClass =
  | "RETRYABLE_QUOTA"
  | "RETRYABLE_TIMEOUT"
  | "RETRYABLE_AGENT_ERROR"
  | "MECHANICAL_OUTPUT_ERROR"
  | "JOB_CONFIGURATION_ERROR"
  | "SCOPE_VIOLATION"
  | "TEST_FAILURE"
  | "REVIEW_FORMAT_ERROR"
  | "SCIENTIFIC_DECISION_REQUIRED"
  | "SECURITY_VIOLATION"
  | "INTERNAL_ORCHESTRATOR_ERROR";

/** What the user allowed. Nothing is implied. */
export interface Grants {
  run: boolean;
  live_provider: boolean;
  /** Files, folders and globs that a patch may touch. Empty puts no bound on it. */
  write: string[];
  max_cost_usd: number;
  unmetered: boolean;
  max_seconds?: number;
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
}

/** Who takes a role. */
export interface AgentChoice {
  /** `model`, `replay`, a provider's name, or `command`. */
  name: string;
  /** The argv of `command`. */
  command?: string[];
  timeout_seconds?: number;
}

/** What was asked for. It never changes after the run is created. */
export interface RunSpec {
  kind: "verify" | "do";
  task: string;
  /** The checkout's root. */
  repository: string;
  base: Base;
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

/** Tells a waiting person what is going on. */
export type Progress = (message: string) => void;
