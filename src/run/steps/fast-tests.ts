import { now } from "../../store/schema.js";
import { judged } from "../proving.js";
import { afterVerdict, nextGate } from "../route.js";
import { lastAttempt, type Step } from "../step.js";

export const fastTests: Step = async (context) => {
  const { run } = context;
  if (run.spec.fake) return { to: nextGate(run.spec, run.state) };
  const last = lastAttempt(context);
  // A tournament's winner comes with its verdict.
  const attempt = last.verdict ? last : await judged(context, last);
  const isSettled = attempt.verdict === "NEEDS_REVIEW" && run.spec.accept === attempt.patch_sha256;
  return afterVerdict(run, { ...attempt, accepted_at: isSettled ? now() : undefined });
};
