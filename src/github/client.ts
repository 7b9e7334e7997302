// One request, one answer. Nothing is ever sent twice, since a write whose answer was lost may have happened.
import { request } from "@octokit/request";
import { z } from "zod";
import { messageOf, UserError } from "../core/errors.js";
import { VERSION } from "../core/package.js";
import { findSecrets } from "../core/secrets.js";
import { failureOf } from "./failures.js";
import type { GitHubSettings } from "./settings.js";

export interface Reply<T> {
  data: T;
  hasNextPage: boolean;
}

type Parameters = Record<string, unknown>;

const API_VERSION = "2022-11-28";
const MAX_REDIRECTS = 3;
/** After these, nobody knows whether a write happened. */
const UNCERTAIN = ["github-timeout", "github-network", "github-server", "github-bad-reply"];

const Refused = z.object({
  response: z.object({ status: z.number(), headers: z.record(z.string(), z.string()), data: z.unknown() }),
});

/** Follows a renamed repository. `fetch` alone would leave the origin, and would turn a write into a GET. */
async function fetchWithinOrigin(url: string, init: RequestInit, hops = 0): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  const location = response.headers.get("location");
  if (response.status < 300 || response.status >= 400 || location === null) return response;
  await response.body?.cancel();
  const target = new URL(location, url);
  const keepsMethod = init.method === "GET" || response.status === 307 || response.status === 308;
  if (target.origin === new URL(url).origin && keepsMethod && hops < MAX_REDIRECTS) {
    return fetchWithinOrigin(target.href, init, hops + 1);
  }
  throw new UserError(
    "github-redirect",
    `A redirect to ${target.origin}${target.pathname} was not followed.`,
    "Check GITHUB_API_BASE_URL. If the repository or the issue has moved, use its new name.",
  );
}

export class GitHub {
  constructor(
    readonly settings: GitHubSettings,
    private readonly signal: AbortSignal,
  ) {}

  /** A parameter that is null or undefined is left out. */
  get<T>(path: string, parameters: Parameters, schema: z.ZodType<T>): Promise<Reply<T>> {
    return this.send(`GET ${path}`, parameters, schema);
  }

  async post<T>(path: string, parameters: Parameters, schema: z.ZodType<T>): Promise<T> {
    const token = this.requireToken();
    const text = Object.values(parameters).join("\n");
    const secret = text.includes(token) ? "GITHUB_TOKEN" : findSecrets(text)[0]?.kind;
    if (secret)
      throw new UserError("secret-in-text", `Nothing was posted: the text holds a secret (${secret}).`, "Take it out.");
    try {
      return (await this.send(`POST ${path}`, parameters, schema)).data;
    } catch (error) {
      if (!(error instanceof UserError && UNCERTAIN.includes(error.code))) throw error;
      const hint = "It was not sent again, and may have been created. Look on GitHub before repeating it.";
      throw new UserError(error.code, error.message, hint);
    }
  }

  requireToken(): string {
    if (this.settings.token) return this.settings.token;
    throw new UserError(
      "github-authentication",
      "Writing to GitHub needs a token.",
      "Set GITHUB_TOKEN to one that may write to the repository's issues or pull requests.",
    );
  }

  private async send<T>(route: string, parameters: Parameters, schema: z.ZodType<T>): Promise<Reply<T>> {
    const { baseUrl, token, timeoutSeconds } = this.settings;
    const deadline = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    try {
      const { data, headers } = await request(route, {
        ...Object.fromEntries(Object.entries(parameters).filter(([, value]) => value != null)),
        baseUrl,
        headers: {
          "user-agent": `repopilot/${VERSION}`,
          "x-github-api-version": API_VERSION,
          ...(token && { authorization: `Bearer ${token}` }),
        },
        request: { fetch: fetchWithinOrigin, signal: AbortSignal.any([this.signal, deadline]) },
      });
      return { data: schema.parse(data), hasNextPage: /rel="next"/.test(headers.link ?? "") };
    } catch (error) {
      this.signal.throwIfAborted();
      const { code, message, hint } = this.describe(error, deadline);
      const hide = (text: string) => (token ? text.replaceAll(token, "[redacted]") : text);
      throw new UserError(code, hide(message), hide(hint));
    }
  }

  private describe(error: unknown, deadline: AbortSignal): UserError {
    const { baseUrl, token, timeoutSeconds } = this.settings;
    const refusal = Refused.safeParse(error).data?.response;
    if (refusal) return failureOf(refusal, token !== undefined);
    if (error instanceof Error && error.cause instanceof UserError) return error.cause;
    if (deadline.aborted) {
      const hint = "Try again, or raise GITHUB_REQUEST_TIMEOUT_SECONDS.";
      return new UserError("github-timeout", `GitHub did not answer within ${timeoutSeconds} s.`, hint);
    }
    const hint = "Check the connection and GITHUB_API_BASE_URL.";
    return error instanceof z.ZodError
      ? new UserError("github-bad-reply", `The reply from ${baseUrl} is cut off, or is not GitHub's.`, hint)
      : new UserError("github-network", `${baseUrl} could not be reached: ${messageOf(error)}`, hint);
  }
}
