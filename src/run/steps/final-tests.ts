import { type Evidence, wholeSuite } from "../../core/evidence.js";
import { isAccepting } from "../../core/proof.js";
import type { Attempt } from "../../core/run.js";
import { endOfLog } from "../../core/text.js";
import { judged } from "../proving.js";
import { afterVerdict } from "../route.js";
import { provenAttempt, type Step, type StepContext } from "../step.js";

/** The fix is already shown, so the final command has only to find nothing wrong. */
const ONLY_REGRESSIONS = {
  require_fix: false,
  expect_fix: [],
  deep: false,
  checks: [],
  hidden_tests_sha256: undefined,
};

/** A command with no per-test results proves no pass, but as a further gate its exit code is enough. */
async function byExitCode({ workspace }: StepContext, final: Attempt): Promise<Attempt> {
  const hasOnlyExitCode = final.reasons?.length === 1 && final.reasons[0]?.code === "no-test-results";
  if (!hasOnlyExitCode || !final.evidence_sha256) return final;
  const { suites } = await workspace.store.blobs.getJson<Evidence>(final.evidence_sha256);
  const { exit_code, log } = wholeSuite(suites);
  if (exit_code === 0) return { ...final, verdict: "NO_REGRESSION", reasons: [] };
  const message = `The final command exits ${exit_code}.\n${endOfLog(log)}`;
  return { ...final, verdict: "FAIL", reasons: [{ code: "command-fails", message, hint: "Mend the patch." }] };
}

/** A pass keeps the first proof's evidence, which is what `apply` tests the checkout against. */
function combined(proven: Attempt, final: Attempt): Attempt {
  const omitted = [...(proven.not_run ?? []), ...(final.not_run ?? [])];
  const not_run = [...new Map(omitted.map((each) => [each.what, each])).values()];
  const kept = { ...proven, not_run, final_evidence_sha256: final.evidence_sha256 };
  if (final.verdict && isAccepting(final.verdict)) return kept;
  if (final.verdict !== "NEEDS_REVIEW") return { ...final, accepted_at: undefined };
  const settled = proven.reasons ?? [];
  const doubts = (final.reasons ?? []).filter(({ message }) => !settled.some((each) => each.message === message));
  if (doubts.length === 0) return kept;
  const { verdict, assurance } = final;
  return { ...kept, verdict, assurance, reasons: [...doubts, ...settled], accepted_at: undefined };
}

/** The last gate: whatever came before, only an accepted patch is offered to a person. */
export const finalTests: Step = async (context) => {
  const { run, workspace } = context;
  const attempt = provenAttempt(context);
  const test_command = run.spec.job?.final_command;
  // The evidence is already there when a person has just settled what this command showed.
  if (!test_command || run.spec.fake || attempt.final_evidence_sha256) return { to: "READY_FOR_HUMAN_REVIEW" };
  workspace.progress("Running the job's final tests");
  const final = await judged(context, attempt, { ...ONLY_REGRESSIONS, test_command });
  return afterVerdict(run, combined(attempt, await byExitCode(context, final)));
};
