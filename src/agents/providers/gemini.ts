import { join } from "node:path";
import { stringify } from "smol-toml";
import { z } from "zod";
import { INSIDE } from "../../sandbox/sandbox.js";
import { inHome, savedLogin, variables } from "./login.js";
import { crashOf, eventsIn, type Login, type Provider, tokenCounts } from "./provider.js";

const event = z.object({
  type: z.string(),
  role: z.string().optional(),
  content: z.string().optional(),
  status: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
  stats: tokenCounts.optional(),
});

/** It exits with the HTTP status modulo 256, and with 41 when it has no credential. */
const STATUS_OF_EXIT: Record<number, number> = {
  41: 401,
  144: 400,
  145: 401,
  147: 403,
  148: 404,
  173: 429,
  244: 500,
  246: 502,
  247: 503,
  248: 504,
};

/** Its own plan mode is no use here: a headless run leaves that mode by itself. */
const READ_ONLY_POLICY = stringify({
  rule: [
    { toolName: "*", decision: "deny", priority: 900 },
    { toolName: ["read_file", "list_directory", "glob", "grep_search"], decision: "allow", priority: 950 },
  ],
});

function settingsFor({ env }: Pick<Login, "env">, retries = 0): Record<string, string> {
  const selectedType = env.GEMINI_API_KEY ? "gemini-api-key" : "oauth-personal";
  const settings = {
    security: { auth: { selectedType } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: retries + 1 },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    advanced: { ignoreLocalEnv: true },
    hooksConfig: { enabled: false },
  };
  return { ".gemini/settings.json": JSON.stringify(settings) };
}

export const gemini: Provider = {
  name: "gemini",
  argv: ["gemini"],
  isMetered: false,
  isVerified: true,
  hidden: [".gemini"],
  session: { folder: ".gemini/tmp" },
  loginHint:
    "Set GEMINI_API_KEY to a paid key. Signing in to `gemini` now takes an enterprise licence: personal accounts have moved to `agy`.",

  async login(user) {
    const env = variables(user, "GEMINI_MODEL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT");
    const key = variables(user, "GEMINI_API_KEY");
    if (key.GEMINI_API_KEY) {
      return { source: "GEMINI_API_KEY", env: { ...env, ...key }, files: settingsFor({ env: key }) };
    }
    const source = join(user.GEMINI_CLI_HOME || inHome(user, ""), ".gemini/oauth_creds.json");
    const saved = await savedLogin(source);
    if (!saved) return { env };
    // Google's refresh tokens can be used again, so the copy may renew itself.
    return { source, env, files: { ...settingsFor({ env }), ".gemini/oauth_creds.json": saved } };
  },

  hosts({ env, source }) {
    if (!source) return undefined;
    if (env.GEMINI_API_KEY) return env.GOOGLE_GEMINI_BASE_URL ? [] : ["generativelanguage.googleapis.com"];
    return ["cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com"];
  },

  async converse({ prompt, schema, retries, resumes }, sandbox) {
    const role = schema ? ["--policy", `${INSIDE.home}/policy.toml`] : ["--approval-mode", "yolo"];
    const finish = await sandbox.run({
      args: ["--output-format", "stream-json", "--skip-trust", ...role, ...(resumes ? ["--resume", "latest"] : [])],
      env: { GEMINI_SANDBOX: "false", GEMINI_CLI_NO_RELAUNCH: "true", NO_BROWSER: "true" },
      files: { "policy.toml": READ_ONLY_POLICY, ...(sandbox.login.source && settingsFor(sandbox.login, retries)) },
      input: prompt,
    });
    const events = eventsIn(finish.stdout, event);
    const last = events.slice(events.findLastIndex(({ type }) => type === "tool_result") + 1);
    const text = last.map(({ role, content }) => (role === "assistant" ? content : "")).join("");
    const end = events.findLast(({ type }) => type === "result");
    if (end?.status === "success" && finish.code === 0) return { text, ...end.stats };
    return {
      text,
      ...end?.stats,
      complaint: { ...(end?.error ?? crashOf(finish)), status: STATUS_OF_EXIT[finish.code] },
    };
  },
};
