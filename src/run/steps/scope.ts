import { afterVerdict } from "../route.js";
import { lastAttempt, type Step } from "../step.js";

export const scope: Step = async (context) => {
  const attempt = lastAttempt(context);
  if (attempt.verdict === "REFUSED") return afterVerdict(context.run, attempt);
  return { to: context.run.spec.grants.run ? "FAST_TESTS" : "AWAITING_APPROVAL" };
};
