import { type FailureClass, StepFailure } from "../core/run.js";
import { firstLine } from "../core/text.js";
import { type Charge, ChargedFailure } from "./agent.js";
import { resetTime } from "./reset-time.js";

/** An error as a provider reports it. Never the model's own words, which may be about rate limits or logins. */
export interface Complaint {
  message: string;
  /** The HTTP status. */
  status?: number;
  retryAt?: Date;
}

type Cause = "no-credit" | "no-login" | "usage-limit" | "bad-request" | "fault";

export class ProviderFailure extends ChargedFailure {
  constructor(
    failure: StepFailure,
    charge: Charge,
    override readonly cause: Cause,
  ) {
    super(failure, charge);
  }
}

const NO_CREDIT = /insufficient_quota|quota exceeded\. check your plan|credit balance is too low/i;
const NO_LOGIN =
  /unauthori[sz]ed|unauthenticated|authentication required|not logged in|invalid api key|api key not valid|token (has )?expired|(log|sign) in again/i;
const USAGE_LIMIT =
  /(usage|rate)[ _-]limit|hit your .{0,20}limit|limit reached.{0,20}reset|quota (reached|exceeded)|exhausted your|resource_exhausted|too many requests/i;

function causeOf({ message, status = 0 }: Complaint): Cause {
  if (status === 402 || NO_CREDIT.test(message)) return "no-credit";
  if (status === 429) return "usage-limit";
  if (status === 401 || NO_LOGIN.test(message)) return "no-login";
  if (USAGE_LIMIT.test(message)) return "usage-limit";
  return status >= 400 && status < 500 && status !== 408 ? "bad-request" : "fault";
}

/** Only what waiting can mend is retried. */
export function failureOf(
  { name, loginHint }: { name: string; loginHint: string },
  complaint: Complaint,
  charge: Charge,
): ProviderFailure {
  const outcomes: Record<Cause, [FailureClass, what: string, hint: string]> = {
    "no-credit": ["JOB_CONFIGURATION_ERROR", "has no credit", "Add credit to the account, or choose another agent."],
    "no-login": ["JOB_CONFIGURATION_ERROR", "was not let in", loginHint],
    "usage-limit": ["RETRYABLE_QUOTA", "is at its usage limit", "`repopilot watch` goes on when the limit ends."],
    "bad-request": [
      "JOB_CONFIGURATION_ERROR",
      "was refused by its server",
      "Check the model's name and the base URL. If its context is too small, lower --retrieval-limit.",
    ],
    fault: ["RETRYABLE_AGENT_ERROR", "failed", "`repopilot agents doctor` checks that it can start."],
  };
  const cause = causeOf(complaint);
  const [failureClass, what, hint] = outcomes[cause];
  const retryAt = complaint.retryAt ?? (cause === "usage-limit" ? resetTime(complaint.message, new Date()) : undefined);
  const message = `${name} ${what}: ${firstLine(complaint.message.replace(/\s+/g, " "), 400)}`;
  return new ProviderFailure(new StepFailure(failureClass, message, hint, retryAt), charge, cause);
}

export function timedOut(name: string, seconds: number): StepFailure {
  const message = `${name} gave no answer within ${Math.ceil(seconds)} s, and was stopped.`;
  return new StepFailure(
    "RETRYABLE_TIMEOUT",
    message,
    "Narrow the task, or raise the agent's timeout_seconds in a job.",
  );
}
