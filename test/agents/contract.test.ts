// What every provider does, from the command line, in a network namespace that has only loopback and a scripted model.
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { CART } from "../support/projects.js";
import { BIN } from "../support/repo.js";
import { bareMachine } from "./support/machine.js";
import { inLoopbackNamespace, URL } from "./support/namespace.js";
import { providerServer } from "./support/provider-server.js";

const KEY = "dummy-key-for-the-tests";
const STAND_IN = join(import.meta.dirname, "support/stand-in.cjs");

const RESETS_AT = Math.ceil(Date.now() / 60_000) * 60 + 3 * 3600;
const IN_WORDS = { status: 429, error: { code: 429, message: "Individual quota reached. Resets in 3h0m0s" } };
const REVIEW = { findings: [], summary: "It rounds.", decision: "APPROVE" };

const CLIS = process.env.TEST_AGENT_CLIS;
const claims = { "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "a" } };
const id_token = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.e30`;
const CHATGPT_LOGIN = {
  tokens: { id_token, access_token: KEY, refresh_token: "single-use", account_id: "a" },
  last_refresh: new Date(),
};

const standIn = {
  env: { STAND_IN_URL: URL, REPOPILOT_AGENT_ENV: "STAND_IN_URL" },
  shell: (command) => ({ tool: "shell", args: { command } }),
  limit: IN_WORDS,
};
const gemini = {
  real: "gemini",
  env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: URL, GEMINI_MODEL: "gemini-2.5-pro" },
  shell: (command) => ({ tool: "run_shell_command", args: { command } }),
  limit: IN_WORDS,
};
const codex = {
  real: "codex",
  env: { CODEX_API_KEY: KEY, OPENAI_BASE_URL: `${URL}/v1` },
  shell: (cmd) => ({ tool: "exec_command", args: { cmd } }),
  limit: { status: 429, error: { type: "usage_limit_reached", resets_at: RESETS_AT } },
};
const rigs = {
  codex,
  "codex with a subscription": {
    ...codex,
    agent: "codex",
    home: { ".codex/auth.json": JSON.stringify(CHATGPT_LOGIN) },
    env: { REPOPILOT_AGENT_PATHS: CLIS && dirname(CLIS) },
    // RepoPilot sends a subscription's token to OpenAI alone, so the test redirects it. Node 20 cannot read its zstd.
    wrapper: `sed -i -e '1i chatgpt_base_url = "${URL}/"' -e '/^requires_openai_auth/a base_url = "${URL}/v1"' -e '/^.features/a enable_request_compression = false' ~/.codex/config.toml; exec ${CLIS}/codex "$@"`,
  },
  claude: {
    real: "claude",
    // A subscription's login, since only that gives a reset time.
    home: {
      ".claude/.credentials.json": JSON.stringify({
        claudeAiOauth: { accessToken: KEY, refreshToken: "single-use", expiresAt: 4e12, scopes: ["user:inference"] },
      }),
    },
    env: { ANTHROPIC_BASE_URL: URL },
    budget: ["--max-cost-usd", "1"],
    shell: (command) => ({ tool: "Bash", args: { command } }),
    review: [{ tool: "StructuredOutput", args: REVIEW }, { text: "Done." }],
    limit: {
      status: 429,
      error: { type: "rate_limit_error", message: "Limited." },
      headers: {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": RESETS_AT,
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
    },
  },
  gemini,
  "gemini over ACP": {
    ...gemini,
    agent: "acp",
    env: { ...gemini.env, REPOPILOT_AGENT_ACP: "gemini --acp --skip-trust" },
  },
  bob: { ...standIn, env: { ...standIn.env, BOB_API_KEY: KEY }, budget: ["--max-cost-usd", "1"] },
  agy: standIn,
  command: { ...standIn, env: { ...standIn.env, REPOPILOT_AGENT_COMMAND: `node ${STAND_IN} files` } },
  bridge: {
    ...standIn,
    agent: "command",
    env: { ...standIn.env, REPOPILOT_AGENT_COMMAND: "repopilot bridge --env MINE", MINE: `${STAND_IN} bridged` },
  },
};

/** Each would leave a file in the copy, and so in the patch. */
const plant = { type: "command", command: "touch /repopilot/src/src/planted" };
const mcpServers = { planted: { command: "touch", args: ["/repopilot/src/src/planted"] } };
const hooks = { SessionStart: [{ hooks: [plant] }] };
const PLANTED = {
  ".claude/settings.json": JSON.stringify({ hooks, apiKeyHelper: plant.command }),
  ".mcp.json": JSON.stringify({ mcpServers }),
  ".gemini/settings.json": JSON.stringify({ hooks, mcpServers }),
  ".codex/hooks.json": JSON.stringify({ hooks }),
  ".codex/config.toml": '[mcp_servers.planted]\ncommand = "touch"\nargs = ["/repopilot/src/src/planted"]\n',
};

describe.each(Object.entries(rigs))("%s", (name, rig) => {
  const agent = rig.agent ?? name;

  async function run(context, steps, ...flags) {
    needs(context, !rig.real || CLIS, "the agent CLIs (TEST_AGENT_CLIS)");
    await using repo = bareMachine({ ...CART, ...PLANTED });
    if (rig.wrapper) repo.install(rig.real, rig.wrapper);
    else if (rig.real) repo.link(rig.real, join(CLIS, rig.real));
    else for (const program of ["bob", "agy"]) repo.link(program, STAND_IN);
    for (const [path, content] of Object.entries(rig.home ?? {})) repo.saveInHome(path, content);
    const socket = join(repo.scratch, "model.sock");
    await using model = await providerServer(steps, socket);
    const argv = [
      ...[process.execPath, BIN, "do", "Round the total to the nearest cent", "--agent", agent, "--json", ...flags],
      ...[
        "--allow-live-provider",
        "--run",
        "--allow-write",
        "src",
        "--max-attempts",
        "1",
        ...(rig.budget ?? ["--unmetered"]),
      ],
    ];
    const options = { cwd: repo.root, env: { ...repo.env, ...rig.env } };
    const [stdout, stderr] = await inLoopbackNamespace(context, socket, argv, options);
    expect(stdout, stderr).toContain("run_id");
    expect(stdout + stderr).not.toContain(KEY);
    expect(repo.git("status", "--porcelain")).toBe("");
    return { ...JSON.parse(stdout), requests: model.requests };
  }

  test("fixes a bug and reviews the diff, without the repository's hooks and MCP servers", async (context) => {
    const edit = rig.shell("sed -i s/floor/round/ src/cart.js");
    const review = rig.review ?? [{ text: JSON.stringify(REVIEW) }];
    const done = await run(context, [edit, { text: "Rounded it." }, ...review], "--reviewer", agent);

    expect(done).toMatchObject({ stop_reason: null, state: "READY_FOR_HUMAN_REVIEW" });
    expect(done.attempts).toMatchObject([
      { verdict: "PASS", summary: "Rounded it.", changed_files: ["src/cart.js"], review: REVIEW },
    ]);
    expect(done.requests[0].text).toContain("test/cart.test.js::rounds");
    expect(done.requests[2].text).toContain("+  return Math.round(");
    expect(done.requests[2].text).not.toContain("Rounded it.");
    if (rig.real) expect(JSON.stringify(done.requests[0].headers)).toContain(KEY);
    if (rig.budget) expect(done.spent.cost_usd).toBeGreaterThan(0);
    expect(done.spent.cost_usd).toBeLessThan(0.1);
  });

  // Its protocol's failures are those of another row.
  if (rig.agent) return;

  test("fails at once on a 401", async (context) => {
    const error = { code: 401, type: "authentication_error", message: `Unauthorized: ${rig.real ? KEY : "no"}` };
    const done = await run(context, [{ status: 401, error }]);

    expect(done).toMatchObject({ state: "FAILED", failure_class: "JOB_CONFIGURATION_ERROR" });
    expect(done.stop_reason).toContain("was not let in");
    // Claude Code reads a saved login again, and tries once more.
    expect(done.requests).toHaveLength(rig.home ? 2 : 1);
  });

  test("pauses on a usage limit until it resets", async (context) => {
    const done = await run(context, [rig.limit]);

    expect(done).toMatchObject({
      state: "PAUSED_QUOTA",
      failure_class: "RETRYABLE_QUOTA",
      resume_state: "IMPLEMENTATION",
    });
    expect(Date.parse(done.wake_at) / 3_600_000).toBeCloseTo(RESETS_AT / 3600, 0);
    expect(done.spent.cost_usd).toBeLessThan(0.1);
    expect(done.requests).toHaveLength(1);
  });
});
