// Tells GitHub's refusals apart. The status alone cannot: a 403 is a missing permission or either rate limit.
import { z } from "zod";
import { UserError } from "../core/errors.js";
import { firstLine } from "../core/text.js";

export interface Refusal {
  status: number;
  headers: Record<string, string | number | undefined>;
  data: unknown;
}

/** GitHub asks for at least this wait when a secondary limit names none. */
const SECONDARY_WAIT_SECONDS = 60;

const Detail = z.object({ field: z.string(), code: z.string(), message: z.string() }).partial();
const ErrorBody = z.object({ message: z.string(), errors: z.array(z.union([z.string(), Detail])).catch([]) });

function explanationOf({ status, data }: Refusal): string {
  const body = ErrorBody.safeParse(data).data;
  const details = body?.errors.map((each) =>
    typeof each === "string" ? each : (each.message ?? [each.field, each.code].join(" ").trim()),
  );
  const said = firstLine([body?.message, ...(details ?? [])].join("; "), 500);
  return said === "" ? `HTTP ${status}` : `HTTP ${status}: ${said}`;
}

/** Undefined for a header that is missing, or is no sane number of seconds. */
function secondsIn(header: string | number | undefined): number | undefined {
  return /^\d{1,11}$/.test(String(header)) ? Number(header) : undefined;
}

const timeAt = (epochSeconds: number) => new Date(Math.ceil(epochSeconds) * 1000).toISOString();

function rateLimitOf({ status, headers }: Refusal, said: string, hasToken: boolean, now: number) {
  if (status !== 403 && status !== 429) return undefined;
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  const reset = isSpent ? secondsIn(headers["x-ratelimit-reset"]) : undefined;
  const wait = secondsIn(headers["retry-after"]);
  const isNamedSecondary = /secondary rate limit|abuse detection/i.test(said);
  if (isSpent && !isNamedSecondary) {
    const when = reset === undefined ? "within an hour" : `at ${timeAt(reset)}`;
    const hint = hasToken ? "Wait until then." : "Wait until then, or set GITHUB_TOKEN for a higher limit.";
    return new UserError("github-rate-limit", `GitHub's hourly rate limit is used up. It resets ${when}.`, hint);
  }
  if (!isNamedSecondary && wait === undefined && status !== 429) return undefined;
  const until = timeAt(Math.max(reset ?? 0, now / 1000 + (wait ?? SECONDARY_WAIT_SECONDS)));
  return new UserError(
    "github-secondary-rate-limit",
    `GitHub's secondary rate limit was hit. It resets at ${until}.`,
    "Wait until then, and send fewer requests at a time.",
  );
}

export function failureOf(refusal: Refusal, hasToken: boolean, now = Date.now()): UserError {
  const { status, headers } = refusal;
  const said = explanationOf(refusal);
  const failure = (kind: string, what: string, hint: string) =>
    new UserError(`github-${kind}`, `${what} (${said}).`, hint);
  const rateLimit = rateLimitOf(refusal, said, hasToken, now);
  if (rateLimit) return rateLimit;
  if (status === 401) {
    return failure("authentication", "GitHub did not accept the credentials", "Set GITHUB_TOKEN to a valid token.");
  }
  if (status === 403) {
    const needed = headers["x-accepted-github-permissions"];
    const hint = needed ? `The token needs: ${needed}.` : "Use a GITHUB_TOKEN that has this permission.";
    return failure("permission", "GitHub does not permit this", hint);
  }
  if ((status === 404 || status === 409) && /repository is empty/i.test(said)) {
    return failure("empty-repository", "The repository has no commits", "There are no files to read yet.");
  }
  if (status === 404) {
    const hidden = hasToken ? "that the token cannot see" : "without GITHUB_TOKEN";
    const hint = `Check each name and number. A private repository ${hidden} looks the same.`;
    return failure("not-found", "GitHub has nothing there", hint);
  }
  if (status === 410) {
    return failure("gone", "It is gone from GitHub", "The issue was deleted, or the repository has issues turned off.");
  }
  if (status >= 500) return failure("server", "GitHub failed", "Try again later.");
  return failure("validation", "GitHub refused the request", "Mend what it names.");
}
