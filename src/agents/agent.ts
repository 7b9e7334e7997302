import type { Notice } from "../core/errors.js";
import type { Analysis, Plan, Retriever } from "../core/plan.js";
import type { Progress } from "../core/run.js";
import type { Trees } from "../git/trees.js";

/** What an implementer is told. It always answers with a whole patch against the base. */
export interface Brief {
  task: string;
  plan?: Plan;
  /** Empty puts no bound on the patch. */
  allowed_paths: string[];
  expect_fix: string[];
  retrieval_limit: number;
  /** The tests that fail on the base, with their output, if the baseline has run. */
  baseline_failures?: string;
  /** The attempt that is to be corrected. */
  previous?: {
    diff: string;
    analysis?: Analysis;
    /** Why it was turned down: the verdict's reasons, findings, a person's note. */
    objections: string[];
    test_output: string;
  };
}

export interface Charged<T> {
  /** Plain JSON, since it is stored. */
  reply: T;
  cost_usd: number;
  input_tokens?: number;
  output_tokens?: number;
}

/** What an agent works with. */
export interface Desk {
  trees: Trees;
  /** The base. */
  tree: string;
  retriever: Retriever;
  /**
   * Makes a call that costs time or money, once: a step that is run again gets the recorded reply. `name` is unique
   * in the step. Throws a `StepFailure` if `reserveUsd` is more than is left.
   */
  call<T>(name: string, reserveUsd: number, perform: () => Promise<Charged<T>>): Promise<T>;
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
  propose(brief: Brief, desk: Desk): Promise<Proposal>;
}
