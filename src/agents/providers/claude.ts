import { join } from "node:path";
import { z } from "zod";
import { inHome, savedLogin, variables, withoutRefreshToken } from "./login.js";
import { crashOf, eventsIn, type Provider } from "./provider.js";

const result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  api_error_status: z.number().nullish(),
  result: z.string().optional(),
  errors: z.array(z.string()).default([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nonnegative(),
  usage: z.object({
    input_tokens: z.number(),
    output_tokens: z.number(),
    cache_read_input_tokens: z.number().default(0),
    cache_creation_input_tokens: z.number().default(0),
  }),
});
const limit = z.object({ rate_limit_info: z.object({ status: z.literal("rejected"), resetsAt: z.number() }) });

const ALWAYS = [
  ...["-p", "--output-format", "stream-json", "--verbose"],
  ...["--safe-mode", "--setting-sources", "", "--strict-mcp-config"],
];
const MAY_WRITE = [
  "--permission-mode",
  "acceptEdits",
  "--tools",
  "Read,Edit,Write,Glob,Grep,Bash",
  "--allowedTools",
  "Bash",
];
const MAY_READ = ["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep"];
const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  DISABLE_TELEMETRY: "1",
};

export const claude: Provider = {
  name: "claude",
  argv: ["claude"],
  isMetered: true,
  isVerified: true,
  hidden: [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"],
  // With these lines it would report the earlier starts' cost again.
  session: { folder: ".claude/projects", without: /^\{"type":"cost-state".*\n?/gm },
  loginHint:
    "Set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`, or run `claude` once to renew its login.",

  async login(user) {
    const env = variables(user, "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL");
    // The built-in agent also takes the URL with its version, which Claude Code would add again.
    if (env.ANTHROPIC_BASE_URL) env.ANTHROPIC_BASE_URL = env.ANTHROPIC_BASE_URL.replace(/\/v1\/?$/, "");
    const keys = variables(user, "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY");
    for (const [source, key] of Object.entries(keys)) return { source, env: { ...env, [source]: key } };
    const source = join(user.CLAUDE_CONFIG_DIR || inHome(user, ".claude"), ".credentials.json");
    const saved = await savedLogin(source);
    return saved ? { source, env, files: { ".claude/.credentials.json": withoutRefreshToken(saved) } } : { env };
  },

  hosts({ env }) {
    // Bedrock, Vertex and Foundry have hosts for each region and each way of signing in.
    if (Object.keys(env).some((name) => /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)$/.test(name))) return undefined;
    return env.ANTHROPIC_BASE_URL ? [] : ["api.anthropic.com"];
  },

  async converse({ prompt, schema, budgetUsd, retries, resumes }, sandbox) {
    const role = schema ? [...MAY_READ, "--json-schema", JSON.stringify(schema)] : MAY_WRITE;
    const budget = budgetUsd === undefined ? [] : ["--max-budget-usd", String(budgetUsd)];
    const finish = await sandbox.run({
      args: [...ALWAYS, ...role, ...budget, ...(resumes ? ["--continue"] : [])],
      // On macOS it would write to the host's /tmp, whatever TMPDIR says.
      env: { ...QUIET, CLAUDE_CODE_MAX_RETRIES: String(retries), CLAUDE_CODE_TMPDIR: "/tmp" },
      input: prompt,
    });
    const end = eventsIn(finish.stdout, result).at(-1);
    if (!end) return { text: "", complaint: crashOf(finish) };
    const { usage, structured_output } = end;
    const answer = {
      text: structured_output ? JSON.stringify(structured_output) : (end.result ?? ""),
      cost_usd: end.total_cost_usd,
      input_tokens: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      output_tokens: usage.output_tokens,
    };
    // Answers that never fit the schema are a malformed reply, not a failure of the provider.
    if (!end.is_error || end.subtype === "error_max_structured_output_retries") return answer;
    const resetsAt = eventsIn(finish.stdout, limit).at(-1)?.rate_limit_info.resetsAt;
    const complaint = {
      message: end.errors.join(" ") || end.result || end.subtype,
      status: end.api_error_status ?? undefined,
      retryAt: resetsAt ? new Date(resetsAt * 1000) : undefined,
    };
    return { ...answer, complaint };
  },
};
