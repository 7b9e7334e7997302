// Errors as RFC 9457 problem details, with the code and the hint that the command line gives.
import { STATUS_CODES } from "node:http";
import { HTTPException } from "hono/http-exception";
import type { core, ZodError } from "zod";
import { type Notice, UserError } from "../core/errors.js";
import { redact } from "../core/secrets.js";
import { firstLine, listed } from "../core/text.js";

/** Any other `UserError` is 422. */
const CODES_BY_STATUS = {
  400: ["bad-json"],
  401: ["unauthorized"],
  403: ["not-granted", "forbidden-host", "forbidden-origin", "read-only-clone"],
  404: ["not-found", "unknown-run", "unknown-repository", "no-attempt"],
  405: ["method-not-allowed"],
  409: [
    "wrong-state",
    "stale-patch",
    "run-changed",
    "run-busy",
    "checkout-busy",
    "no-agent",
    "fake-run",
    "edited-since-base",
    "record-changed",
    "uncommitted-changes",
    "edited-since-apply",
    "no-longer-proven",
    "tests-failed-after-apply",
  ],
  413: ["body-too-large"],
  415: ["not-json"],
  500: ["internal"],
  502: ["provider-failed"],
  503: ["interrupted", "store-unavailable", "store-busy"],
};

const statusFor = (code: string) =>
  Number(Object.entries(CODES_BY_STATUS).find(([, codes]) => codes.includes(code))?.[0] ?? 422);

/** `fields` says what is wrong with each, in words that can follow its name. */
type Problem = Notice & { fields?: Record<string, string> };

export function problem({ code, message, hint, fields }: Problem, headers: Record<string, string> = {}): Response {
  const status = statusFor(code);
  const body = {
    type: "about:blank",
    title: STATUS_CODES[status],
    status,
    detail: redact(message),
    code,
    hint,
    fields,
  };
  return new Response(JSON.stringify(body), {
    status,
    headers: { "content-type": "application/problem+json", ...headers },
  });
}

/** Undefined for a fault of our own. */
export function noticeOf(error: unknown): Notice | undefined {
  if (error instanceof UserError) return error.notice;
  if (!(error instanceof HTTPException)) return undefined;
  return error.status === 415
    ? { code: "not-json", message: "The body is not marked as JSON.", hint: "Send Content-Type: application/json." }
    : { code: "bad-json", message: "The body is not valid JSON.", hint: "Check its quotes, commas and brackets." };
}

const UNITS: Record<string, string> = { string: " characters", array: " entries" };

function faultOf(issue: core.$ZodIssue): string {
  if (issue.code === "too_big")
    return `${issue.origin in UNITS ? "can have" : "can be"} at most ${issue.maximum}${UNITS[issue.origin] ?? ""}`;
  if (issue.code === "too_small" && issue.origin in UNITS) return "cannot be empty";
  if (issue.code === "too_small") return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
  if (issue.code === "invalid_type")
    return `must be given as ${issue.expected === "int" ? "a whole number" : `a JSON ${issue.expected}`}`;
  return issue.message.startsWith("It ") ? issue.message.slice(3) : `is not valid (${issue.message})`;
}

export function invalidRequest({ issues }: ZodError): Response {
  const faults = issues.map(({ path, message }) => firstLine([path.join("."), message].filter(Boolean).join(": ")));
  const named = issues.filter(({ path }) => path.length > 0);
  const fields = Object.fromEntries(named.map((issue) => [String(issue.path[0]), firstLine(faultOf(issue))]));
  return problem({ code: "bad-usage", message: `${listed(faults)}.`, hint: "/docs describes every field.", fields });
}
