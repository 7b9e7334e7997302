// What the page calls verdicts, statuses and steps.
import type { Verdict } from "../src/core/proof.js";
import { listed } from "../src/core/text.js";
import type { Run } from "./api/types.js";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

export interface Wording {
  label: string;
  tone: Tone;
}

export const VERDICTS: Record<Verdict, Wording> = {
  PASS: { label: "Pass", tone: "good" },
  PASS_WITH_PRE_EXISTING_FAILURES: { label: "Pass, with older failures", tone: "good" },
  NO_REGRESSION: { label: "No regression", tone: "good" },
  NEEDS_REVIEW: { label: "Needs review", tone: "warn" },
  FAIL: { label: "Fail", tone: "bad" },
  INCONCLUSIVE: { label: "Inconclusive", tone: "warn" },
  REFUSED: { label: "Refused", tone: "bad" },
};

export const STATUSES: Record<Run["status"], Wording> = {
  awaiting_approval: { label: "Awaiting approval", tone: "warn" },
  paused: { label: "Paused", tone: "warn" },
  running: { label: "Running", tone: "busy" },
  passed: { label: "Passed", tone: "good" },
  applied: { label: "Applied", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
  planned: { label: "Planned", tone: "plain" },
  rejected: { label: "Rejected", tone: "plain" },
  cancelled: { label: "Cancelled", tone: "plain" },
  undone: { label: "Undone", tone: "plain" },
};

export const STEPS: Record<Run["state"], string> = {
  CREATED: "Queued",
  PLAN_VALIDATION: "Finding the code",
  PLANNED: "Planned",
  BASELINE_VALIDATION: "Checking the base",
  IMPLEMENTATION: "Getting a patch",
  SCOPE_VALIDATION: "Checking its scope",
  AWAITING_APPROVAL: "Awaiting approval",
  FAST_TESTS: "Running the tests",
  AUDIT: "Audit",
  REVIEW: "Review",
  CORRECTION: "Repairing the patch",
  FINAL_TESTS: "Final checks",
  READY_FOR_HUMAN_REVIEW: "Ready for review",
  APPLYING: "Applying",
  APPLIED: "Applied",
  UNDOING: "Undoing",
  UNDONE: "Undone",
  PAUSED_QUOTA: "Waiting for the provider",
  PAUSED_HUMAN_DECISION: "Waiting for a person",
  FAILED: "Failed",
  CANCELLED: "Cancelled",
  REJECTED: "Rejected",
};

/** Files that were uncommitted when they were judged may be committed by now, so the title names them instead. */
export function titleOf({ task, attempts }: Run): string {
  const files = attempts[0]?.changed_files ?? [];
  return /^Verify (uncommitted|staged) changes$/.test(task) && files.length > 0
    ? `Verify changes to ${listed(files)}`
    : task;
}
