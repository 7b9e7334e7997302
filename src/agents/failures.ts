import { type FailureClass, StepFailure } from "../core/run.js";
import { firstLine } from "../core/text.js";
import { ChargedFailure, type Receipt } from "./agent.js";
import { resetTime } from "./reset-time.js";

/** An error as a provider reports it. Never the model's own words, which may be about rate limits or logins. */
export interface Complaint {
  message: string;
  /** The HTTP status. */
  status?: number;
  retryAt?: Date;
}

type Cause = "no-credit" | "no-login" | "usage-limit" | "too-large" | "bad-request" | "fault";

export class ProviderFailure extends ChargedFailure {
  constructor(
    failure: StepFailure,
    receipt: Receipt,
    override readonly cause: Cause,
    /** Whether it may well be over within a minute. */
    readonly isTransient: boolean,
  ) {
    super(failure, receipt);
  }
}

const NO_CREDIT = /insufficient_quota|quota exceeded\. check your plan|credit balance is too low/i;
const NO_LOGIN =
  /unauthori[sz]ed|unauthenticated|authentication required|not logged in|invalid api key|api key not valid|token (has )?expired|(log|sign) in again/i;
const USAGE_LIMIT =
  /(usage|rate)[ _-]limit|hit your .{0,20}limit|limit reached.{0,20}reset|quota (reached|exceeded)|exhausted your|resource_exhausted|too many requests/i;
/** OpenAI and Groq say this with a 429, though no wait would let the request through. */
const TOO_LARGE =
  /request (is |entity )?too large|prompt is too long|maximum context length|exceeds the context window/i;
const LONG_LIMIT = /usage[ _]limit|daily|per day/i;
const PASSING_FAULT =
  /overloaded|high demand|stream (disconnected|closed|ended)|terminated|other side closed|socket (hang up|connection)|connection (error|closed|reset|lost)|ECONNRESET/i;

function causeOf({ message, status = 0 }: Complaint): Cause {
  if (status === 402 || NO_CREDIT.test(message)) return "no-credit";
  if (status === 413 || TOO_LARGE.test(message)) return "too-large";
  if (status === 429) return "usage-limit";
  if (status === 401 || NO_LOGIN.test(message)) return "no-login";
  if (USAGE_LIMIT.test(message)) return "usage-limit";
  return status >= 400 && status < 500 && status !== 408 ? "bad-request" : "fault";
}

function isTransient(cause: Cause, { message, status = 0, retryAt }: Complaint): boolean {
  if (cause === "usage-limit") return retryAt !== undefined || (status === 429 && !LONG_LIMIT.test(message));
  return cause === "fault" && (status >= 500 || status === 408 || PASSING_FAULT.test(message));
}

interface Speaker {
  name: string;
  loginHint: string;
  requestHint?: string;
}

/** Only what waiting can mend is retried. */
export function failureOf(
  { name, loginHint, requestHint = "Check the model's name and the base URL." }: Speaker,
  complaint: Complaint,
  receipt: Receipt,
): ProviderFailure {
  const outcomes: Record<Cause, [FailureClass, what: string, hint: string]> = {
    "no-credit": ["JOB_CONFIGURATION_ERROR", "has no credit", "Add credit to the account, or choose another agent."],
    "no-login": ["JOB_CONFIGURATION_ERROR", "was not let in", loginHint],
    "usage-limit": ["RETRYABLE_QUOTA", "is at its usage limit", "`repopilot watch` goes on when the limit ends."],
    "too-large": [
      "JOB_CONFIGURATION_ERROR",
      "cannot take a request this large",
      "Choose a model or an account with a higher limit. For --agent model, lower --retrieval-limit or REPOPILOT_MODEL_MAX_TOKENS.",
    ],
    "bad-request": ["JOB_CONFIGURATION_ERROR", "was refused by its server", requestHint],
    fault: ["RETRYABLE_AGENT_ERROR", "failed", "`repopilot agents doctor` checks that it can start."],
  };
  const cause = causeOf(complaint);
  const [failureClass, what, hint] = outcomes[cause];
  const retryAt = complaint.retryAt ?? (cause === "usage-limit" ? resetTime(complaint.message, new Date()) : undefined);
  const message = `${name} ${what}: ${firstLine(complaint.message.replace(/\s+/g, " "), 400)}`;
  const failure = new StepFailure(failureClass, message, hint, retryAt);
  return new ProviderFailure(failure, receipt, cause, isTransient(cause, { ...complaint, retryAt }));
}

export function timedOut(name: string, seconds: number): StepFailure {
  const message = `${name} gave no answer within ${Math.ceil(seconds)} s, and was stopped.`;
  return new StepFailure(
    "RETRYABLE_TIMEOUT",
    message,
    "Narrow the task, or raise the agent's timeout_seconds in a job.",
  );
}
