// What is true of a patch now. Its verdict is only part of that: a person, a critic or a repair may have come after it.
import { isAccepting, VERDICT_MEANINGS } from "../../src/core/proof.js";
import type { Presence } from "../../src/core/review.js";
import type { Attempt, Run } from "../api/types.js";
import { counted } from "../format.js";
import { STATUSES, STEPS, VERDICTS, type Wording } from "../words.js";

export interface Standing extends Wording {
  meaning: string;
  /** To "Can I merge this?". Left out where the question does not arise. */
  answer?: string;
}

export interface Findings {
  /** The places in the patch that need reading. Undefined until the diff has come. */
  marked?: number;
  presence?: Presence;
}

const UNRUN: Partial<Record<Run["state"], string>> = {
  AWAITING_APPROVAL: "This patch has not been run. Approving lets it run in the sandbox; your checkout is not touched.",
  PLANNED: "No provider was called, and nothing was run.",
};

const DOUBTS: Record<string, string> = {
  NEEDS_REVIEW: "Only if you accept each reason below.",
  INCONCLUSIVE: "Not on this evidence.",
};

/** Whether the tests, or a person in their place, let the patch go on. */
const mayGoOn = ({ verdict, accepted_at }: Attempt) => verdict !== null && (isAccepting(verdict) || !!accepted_at);

const tested = ({ verdict }: Attempt) =>
  verdict ? `The tests' verdict was “${VERDICTS[verdict].label}”.` : "It was not run.";

function adviceOn(marked: number, hasGaps: boolean): string {
  if (marked > 0) return `Read ${marked > 1 ? `the ${counted(marked)} marked places` : "the marked place"} first.`;
  return hasGaps ? "Read what the tests leave open first." : "Yes, as far as tests can tell.";
}

function ofAccepted(run: Run, attempt: Attempt, own: Standing, { marked, presence }: Findings): Standing {
  const hasGaps = attempt.assurance !== "ASSURANCE_FULL";
  const tone = marked === undefined ? "plain" : marked > 0 || hasGaps ? "warn" : "good";
  const after = (label: string, fact: string) => ({ label, tone, meaning: `${fact} ${tested(attempt)}` }) as const;
  const inHead = "The checkout's HEAD has this change.";
  // A commit that was only verified, such as a branch's, may still wait to be merged.
  const wasTaken = run.kind === "do" || run.status !== "passed";
  if (presence === "committed" && wasTaken) return after("Committed", inHead);
  if (run.state === "UNDONE") return { ...after("Undone", "The patch was taken out again."), tone: "plain" };
  if (run.state === "APPLIED" && presence === "absent")
    return { ...after("Applied earlier", "The checkout no longer has the patch as it was applied."), tone: "plain" };
  if (run.state === "APPLIED")
    return after("Applied", `The patch is in ${run.repository}${presence === "uncommitted" ? ", uncommitted" : ""}.`);
  if (run.approved_at)
    return after("Approved", `A person approved it${presence === "absent" ? ", and it is not yet applied" : ""}.`);
  if (attempt.verdict === "NEEDS_REVIEW") return after("Accepted", "A person settled what the tests could not.");
  const meaning = presence === "committed" ? `${own.meaning} ${inHead}` : own.meaning;
  return { ...own, tone, meaning, answer: marked === undefined ? undefined : adviceOn(marked, hasGaps) };
}

function ofAttempt(run: Run, attempt: Attempt, findings: Findings): Standing {
  const { verdict } = attempt;
  const own = verdict && { ...VERDICTS[verdict], meaning: VERDICT_MEANINGS[verdict] };
  const step = { label: STEPS[run.state], tone: STATUSES[run.status].tone };
  if (attempt.number < run.attempts.length) {
    const isOwnFault = own && !mayGoOn(attempt) && !attempt.note;
    const standing = isOwnFault ? own : ({ label: "Sent back", tone: "plain", meaning: tested(attempt) } as const);
    return { ...standing, answer: "No. A later patch replaces it." };
  }
  if (run.status === "rejected" || run.status === "cancelled")
    return { ...step, meaning: tested(attempt), answer: "No." };
  if ((run.resume_state ?? run.state) === "CORRECTION" || (attempt.note && run.status !== "failed"))
    return {
      ...step,
      label: "Under repair",
      meaning: tested(attempt),
      answer: "No. It was sent back for a new patch.",
    };
  if (!own) return { ...step, meaning: UNRUN[run.state] ?? "", answer: run.status === "failed" ? "No." : "Not yet." };
  if (!mayGoOn(attempt)) return { ...own, answer: DOUBTS[`${verdict}`] ?? "No." };
  if (["passed", "applied", "undone"].includes(run.status)) return ofAccepted(run, attempt, own, findings);
  return { ...step, meaning: tested(attempt), answer: run.status === "failed" ? "No." : "Not yet." };
}

export function standingOf(run: Run, attempt: Attempt | undefined, findings: Findings): Standing {
  if (run.fake) return { label: "Fake run", tone: "plain", meaning: "Stand-ins took every role. Nothing is proven." };
  if (attempt) return ofAttempt(run, attempt, findings);
  return { label: STEPS[run.state], tone: STATUSES[run.status].tone, meaning: UNRUN[run.state] ?? "" };
}
