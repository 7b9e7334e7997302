import { join } from "node:path";
import { stringify } from "smol-toml";
import { z } from "zod";
import { INSIDE } from "../../sandbox/sandbox.js";
import { inHome, savedLogin, variables, withoutRefreshToken } from "./login.js";
import { crashOf, eventsIn, type Login, type Provider, tokenCounts } from "./provider.js";

const event = z.object({
  type: z.string(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  usage: tokenCounts.optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** It reads managed preferences as it starts, and the system's certificates for TLS. */
const MAC_SERVICES = ["com.apple.cfprefsd.agent", "com.apple.cfprefsd.daemon", "com.apple.SecurityServer"];

/** A provider entry of our own, since the built-in one's retries cannot be set. */
function configOf({ env }: Login, retries: number): string {
  const access = env.CODEX_API_KEY
    ? { env_key: "CODEX_API_KEY", base_url: env.OPENAI_BASE_URL ?? "https://api.openai.com/v1" }
    : { requires_openai_auth: true };
  return stringify({
    model: env.CODEX_MODEL,
    check_for_update_on_startup: false,
    approval_policy: "never",
    // A login shell would lose the PATH that has the project's toolchain.
    allow_login_shell: false,
    web_search: "disabled",
    model_provider: "repopilot",
    model_providers: {
      repopilot: {
        name: "OpenAI",
        wire_api: "responses",
        request_max_retries: 0,
        stream_max_retries: retries,
        ...access,
      },
    },
    features: { plugins: false, apps: false, hooks: false, unbounded_connection_retries: false },
    analytics: { enabled: false },
    shell_environment_policy: { ignore_default_excludes: true, exclude: ["CODEX_API_KEY", "OPENAI_API_KEY"] },
    projects: { [INSIDE.source]: { trust_level: "untrusted" } },
  });
}

export const codex: Provider = {
  name: "codex",
  argv: ["codex"],
  isMetered: false,
  isVerified: true,
  hidden: [".codex"],
  session: { folder: ".codex/sessions" },
  // Without the first, a standalone install starts and then fails at every tool call.
  companions: ["codex-code-mode-host", "../codex-package.json", "../codex-path", "../codex-resources"],
  loginHint: "Run `codex login` (or `codex` once, to renew a login), or set CODEX_API_KEY.",

  async login(user) {
    const env = variables(user, "CODEX_MODEL");
    const path = join(user.CODEX_HOME || inHome(user, ".codex"), "auth.json");
    const saved = user.CODEX_API_KEY ? undefined : await savedLogin(path);
    // A subscription's token is for OpenAI alone, so OPENAI_BASE_URL goes only with a key.
    if (saved) return { source: path, env, files: { ".codex/auth.json": withoutRefreshToken(saved) } };
    const [source, key] = Object.entries(variables(user, "CODEX_API_KEY", "OPENAI_API_KEY"))[0] ?? [];
    return key ? { source, env: { ...env, ...variables(user, "OPENAI_BASE_URL"), CODEX_API_KEY: key } } : { env };
  },

  hosts: ({ env }) => (env.CODEX_API_KEY ? (env.OPENAI_BASE_URL ? [] : ["api.openai.com"]) : ["chatgpt.com"]),

  async converse({ prompt, schema, retries, resumes }, sandbox) {
    const finish = await sandbox.run({
      args: [
        ...["exec", "--json", "--ignore-rules", "--skip-git-repo-check"],
        // Its own sandbox is not needed inside ours.
        "--dangerously-bypass-approvals-and-sandbox",
        ...(schema ? ["--output-schema", `${INSIDE.home}/schema.json`] : []),
        ...(resumes ? ["resume", "--last", "--all"] : []),
        "-",
      ],
      files: { ".codex/config.toml": configOf(sandbox.login, retries), "schema.json": JSON.stringify(schema ?? {}) },
      macServices: MAC_SERVICES,
      input: prompt,
    });
    const events = eventsIn(finish.stdout, event);
    const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "";
    const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
    if (!end?.error) return end && finish.code === 0 ? { text, ...end.usage } : { text, complaint: crashOf(finish) };
    const status = /status:? (\d{3})\b/.exec(end.error.message)?.[1];
    return { text, complaint: { message: end.error.message, status: status ? Number(status) : undefined } };
  },
};
