import type { Notice } from "../core/errors.js";
import type { Analysis, Plan, Retriever } from "../core/plan.js";
import type { Judgement } from "../core/proof.js";
import { type Progress, type RunEvent, type State, StepFailure } from "../core/run.js";
import type { Environment } from "../environments/environment.js";
import type { Trees } from "../git/trees.js";
import type { Limits } from "../sandbox/sandbox.js";

/** What every role is told. */
export interface Assignment {
  task: string;
  /** Empty puts no bound on the patch. */
  allowed_paths: string[];
  /** What must stay true, whatever the patch does. */
  invariants?: string[];
  /** What a person said when they let the run go on. */
  note?: string;
  /** For commands that speak the context-file protocol. */
  run?: {
    run_id: string;
    state: State;
    /** A job's gates. `max_context_bytes` bounds the context, and `allow_git_writes` lets an agent commit in its copy. */
    gates: { max_context_bytes?: number; allow_git_writes?: boolean };
    /** All of them, oldest first. */
    events: Pick<RunEvent, "seq" | "at" | "type" | "data">[];
  };
}

/** What an implementer is told. It always answers with a whole patch against the base. */
export interface PatchRequest extends Assignment {
  plan?: Plan;
  expect_fix: string[];
  retrieval_limit: number;
  /** The tests that fail on the base, with their output, if the baseline has run. */
  baseline_failures?: string;
  /** The attempt that is to be corrected. */
  previous?: {
    diff: string;
    /** The base with that patch, unless it was refused. An agent that edits files starts from it. */
    tree?: string;
    patch_sha256?: string;
    changed_files?: string[];
    analysis?: Analysis;
    /** Why it was turned down: the verdict's reasons, findings, a person's note. */
    objections: string[];
    test_output: string;
  };
}

/** What an auditor or a reviewer is told. It has seen nothing else of the run. */
export interface Submission extends Assignment {
  role: "audit" | "review";
  /** The exact diff, unclipped. */
  diff: string;
  patch_sha256: string;
  changed_files: string[];
  /** The base with the patch. */
  tree: string;
  /** With its warnings, and its `unproven` and `unrun` lines. */
  judgement: Judgement;
  /** What earlier critics found in this same patch. */
  findings?: string[];
  /** Whether a malformed reply is asked for once more. */
  repair: boolean;
}

export interface Critique {
  decision: "APPROVE" | "REQUEST_CHANGES" | "HUMAN_DECISION";
  summary: string;
  findings: string[];
}

export interface Charge {
  cost_usd: number;
  input_tokens?: number;
  output_tokens?: number;
}

/** What is recorded of a call, however it ends. */
export interface Receipt extends Charge {
  /** Where the agent was not let through to. */
  refused_hosts?: string[];
  warnings?: Notice[];
  /** The work of a call that failed, as plain JSON. The next try of that call is given it. */
  unfinished?: unknown;
}

export interface Charged<T> extends Receipt {
  /** Plain JSON, since it is stored. */
  reply: T;
}

/** A call failed, and what it cost is known: nothing, for a 401 or a 429. Any other failure is charged its reserve. */
export class ChargedFailure extends StepFailure {
  constructor(
    { failureClass, message, hint, retryAt }: StepFailure,
    readonly charge: Receipt,
  ) {
    super(failureClass, message, hint, retryAt);
  }
}

/** The next call could cost more than the run has left. */
export class OutOfMoney extends StepFailure {
  constructor(message: string) {
    super("JOB_CONFIGURATION_ERROR", message, "Raise --max-cost-usd.");
  }
}

/** What it takes to run the project's tests in a copy. */
export interface ProjectTests {
  environment: Environment;
  limits: Limits;
  /** Shell lines for the repository's root: one that only builds, which may be empty, and one that builds and tests. */
  build: string;
  command: string;
}

/** What an agent works with. */
export interface AgentContext {
  trees: Trees;
  /** The base. */
  tree: string;
  retriever: Retriever;
  /**
   * Makes a call that costs time or money, once: a step that is run again gets the recorded reply. `name` is unique
   * in the step. Throws `OutOfMoney` if `reserveUsd` is more than is left.
   */
  call<T>(name: string, reserveUsd: number, perform: (unfinished?: unknown) => Promise<Charged<T>>): Promise<T>;
  /** What the run may still spend. A field is left out when nothing bounds it. */
  left?(): Promise<{ usd?: number; seconds?: number }>;
  /** Runs the tests that a tree's changes affect, in the sandbox, and describes what failed: empty if nothing did. Only with `--run`. */
  runTests?(tree: string): Promise<string>;
  /** Only with `--run`. */
  projectTests?(): Promise<ProjectTests>;
  progress: Progress;
  signal: AbortSignal;
}

export type Proposal = { summary: string; analysis?: Analysis } & (
  | { kind: "patch"; tree: string }
  /** The agent's edits could not be made. */
  | { kind: "refused"; refusal: Notice }
  /** The agent says, in `summary`, why the task cannot be done. */
  | { kind: "declined" }
);

/** A proposal from an agent that took the task on. */
export type Offer = Exclude<Proposal, { kind: "declined" }>;

export interface Implementer {
  /** Throws a `StepFailure` if the agent or its provider fails. */
  propose(patchRequest: PatchRequest, context: AgentContext): Promise<Proposal>;
}

export interface Critic {
  /** Throws a `StepFailure` if the agent or its provider fails: `REVIEW_FORMAT_ERROR` for a reply that stays malformed. */
  critique(submission: Submission, context: AgentContext): Promise<Critique>;
}

/** Any agent can take any role. */
export type Agent = Implementer & Critic;

export const DEFAULT_AGENT_SECONDS = 3600;
