import { afterVerdict } from "../route.js";
import { lastAttempt, type Step } from "../step.js";

export const scope: Step = async (context) => {
  const { run } = context;
  const attempt = lastAttempt(context);
  if (attempt.verdict === "REFUSED") return afterVerdict(run, attempt);
  return { to: run.spec.grants.run || run.spec.fake ? "FAST_TESTS" : "AWAITING_APPROVAL" };
};
