import { UserError } from "../core/errors.js";
import { isLoopback } from "../core/loopback.js";

export interface GitHubSettings {
  /** Without a closing slash. */
  baseUrl: string;
  token?: string;
  timeoutSeconds: number;
}

const MAX_TIMEOUT_SECONDS = 600;

/** No message here repeats a value: any of them may hold a credential. */
export function githubSettings(env: NodeJS.ProcessEnv): GitHubSettings {
  const refuse = (message: string, hint: string) => new UserError("bad-setting", message, hint);
  const address = env.GITHUB_API_BASE_URL?.trim() || "https://api.github.com";
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw refuse(
      "GITHUB_API_BASE_URL is not a plain http or https address.",
      "GitHub Enterprise Server's is https://HOST/api/v3.",
    );
  }
  const token = env.GITHUB_TOKEN?.trim() || undefined;
  if (token && !/^[!-~]+$/.test(token)) {
    throw refuse("GITHUB_TOKEN holds a space or a character that no token has.", "Copy the token again.");
  }
  if (token && url.protocol === "http:" && !isLoopback(url)) {
    throw refuse("GITHUB_TOKEN would cross the network unencrypted.", "Use https in GITHUB_API_BASE_URL.");
  }
  const timeoutSeconds = Number(env.GITHUB_REQUEST_TIMEOUT_SECONDS?.trim() || 10);
  if (!(timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
    throw refuse(
      "GITHUB_REQUEST_TIMEOUT_SECONDS is not a usable number of seconds.",
      `Give more than 0 and at most ${MAX_TIMEOUT_SECONDS}.`,
    );
  }
  return { baseUrl: url.href.replace(/\/+$/, ""), token, timeoutSeconds };
}
