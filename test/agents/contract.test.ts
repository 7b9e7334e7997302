// What every provider does, from the command line, in a network namespace that has only loopback and a scripted model.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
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

/** A server that no agent is allowed to reach. */
const OTHER = "http://127.0.0.1:8081";
/** The model's server again. To a program this is another machine, so it goes through the proxy, as to its provider. */
const REMOTE = "https://127.0.0.2:8443";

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
    env: { REPOPILOT_AGENT_PATHS: CLIS && dirname(CLIS), REPOPILOT_AGENT_HOSTS: URL },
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
  "codex installed by itself": {
    ...codex,
    agent: "codex",
    program: () => execFileSync("sh", ["-c", 'printf %s "$0"/../@openai/codex-*/vendor/*/bin/codex', CLIS]).toString(),
    // Its default model runs commands only from a script, in a program that lies beside it.
    shell: (cmd) => ({ tool: "exec", input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` }),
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

/** The tests need a package that only set-up installs, and a key of the project's own that must not steer the agent. */
const WITH_DEPENDENCY = {
  "repopilot.yaml": JSON.stringify({
    setup: "mkdir -p node_modules/dependency && echo 'exports.is = 1' >node_modules/dependency/index.js",
    env: { ANTHROPIC_API_KEY: "for-the-tests" },
  }),
  "test/dependency.test.js": 'import "dependency";\nif (process.env.ANTHROPIC_API_KEY !== "for-the-tests") throw 1;\n',
};

/** Asks for the other server directly, and then through the proxy. */
const TRY_OTHER = `node -e 'const { port, username, password } = new URL(process.env.HTTP_PROXY);
const headers = { "proxy-authorization": "Basic " + btoa(username + ":" + password) };
fetch("${OTHER}/messages", { method: "POST", body: "{}" }).catch((error) => console.log("directly", error.cause.code));
http.request({ port, headers, method: "POST", path: "${OTHER}/messages" }, (reply) => console.log("by proxy", reply.resume().statusCode)).end("{}")'`;

/** Codex's own package, outside any node_modules, as its installer leaves it. */
function standalone(repo, program) {
  const folder = join(repo.scratch, "standalone");
  execFileSync("sh", ["-c", 'cp -al "$0" "$1" || cp -a "$0" "$1"', join(program, "../.."), folder]);
  return join(folder, "bin/codex");
}

function certificateIn(folder) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const names = [
    "-subj",
    "/CN=model",
    "-addext",
    "subjectAltName=IP:127.0.0.2",
    "-addext",
    "basicConstraints=CA:FALSE",
  ];
  const kind = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  execFileSync("openssl", ["req", ...kind, "-keyout", key, "-out", cert, ...names], { stdio: "ignore" });
  return { path: cert, key: readFileSync(key), cert: readFileSync(cert) };
}

describe.each(Object.entries(rigs))("%s", (name, rig) => {
  const agent = rig.agent ?? name;

  /** With `resumes`, the run is let go on after its first stop. */
  async function run(context, steps, { flags = [], retries = 0, isRemote = false, resumes = false } = {}) {
    needs(context, !rig.real || CLIS, "the agent CLIs (TEST_AGENT_CLIS)");
    await using repo = bareMachine({ ...CART, ...PLANTED, ...WITH_DEPENDENCY });
    if (rig.wrapper) repo.install(rig.real, rig.wrapper);
    else if (rig.program) repo.link(rig.real, standalone(repo, rig.program()));
    else if (rig.real) repo.link(rig.real, join(CLIS, rig.real));
    else for (const program of ["bob", "agy"]) repo.link(program, STAND_IN);
    for (const [path, content] of Object.entries(rig.home ?? {})) repo.saveInHome(path, content);
    const [socket, otherSocket] = ["model", "other"].map((each) => join(repo.scratch, `${each}.sock`));
    const tls = isRemote ? certificateIn(repo.scratch) : undefined;
    await using model = await providerServer(steps, socket, tls);
    await using other = await providerServer([{ text: "Reached." }], otherSocket);
    const own = isRemote ? JSON.parse(JSON.stringify(rig.env).replaceAll(URL, REMOTE)) : rig.env;
    const trust = tls && { SSL_CERT_FILE: tls.path, NODE_EXTRA_CA_CERTS: tls.path };
    const options = { cwd: repo.root, env: { ...repo.env, ...own, ...trust, REPOPILOT_AGENT_RETRIES: retries } };
    async function cli(...args) {
      const argv = [process.execPath, BIN, ...args, "--json"];
      const others = { [OTHER]: otherSocket, [REMOTE]: socket };
      const [stdout, stderr] = await inLoopbackNamespace(context, socket, argv, options, others);
      expect(stdout, stderr).toContain("run_id");
      expect(stdout + stderr).not.toContain(KEY);
      return JSON.parse(stdout);
    }
    const first = await cli(
      ...["do", "Round the total to the nearest cent", "--agent", agent, "--max-attempts", "1", ...flags],
      ...["--allow-live-provider", "--run", "--allow-write", "src", ...(rig.budget ?? ["--unmetered"])],
    );
    const last = resumes ? await cli("resume", "last", "--now") : first;
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(other.requests).toEqual([]);
    return { ...last, first, requests: model.requests };
  }

  test("fixes a bug, runs the tests and reviews the diff, without other hosts or the repository's hooks", async (context) => {
    const work = ({ text }) => {
      const [, command] = /```sh\\+n(.*?)\\+n```/.exec(text) ?? /test_command\\":\\"(.*?)\\"/.exec(text);
      return rig.shell(`sed -i s/floor/round/ src/cart.js; ${command} | grep -E '^. (pass|fail)'; ${TRY_OTHER}`);
    };
    const review = rig.review ?? [{ text: JSON.stringify(REVIEW) }];
    const flags = ["--reviewer", agent, ...(rig.real && agent !== "acp" ? [] : ["--allow-host", URL])];
    const done = await run(context, [work, { text: "Rounded it." }, ...review], { flags });

    expect(done).toMatchObject({ stop_reason: null, state: "READY_FOR_HUMAN_REVIEW", warnings: [] });
    expect(done.attempts).toMatchObject([
      { verdict: "PASS", summary: "Rounded it.", changed_files: ["src/cart.js"], review: REVIEW },
    ]);
    expect(done.requests[0].text).toContain("test/cart.test.js::rounds");
    for (const seen of ["pass 4", "fail 0", "directly ECONNREFUSED", "by proxy 403"])
      expect(done.requests[1].text).toContain(seen);
    expect(done.refused_hosts).toEqual(["127.0.0.1:8081"]);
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

  test.runIf(rig.real)(
    "keeps its edits and its conversation through a limit, over TLS through the proxy",
    async (context) => {
      const edit = rig.shell("sed -i s/floor/round/ src/cart.js; echo $((6 * 7))-was-seen");
      const done = await run(context, [edit, rig.limit, { text: "Rounded it." }], { isRemote: true, resumes: true });

      expect(done.first).toMatchObject({
        state: "PAUSED_QUOTA",
        failure_class: "RETRYABLE_QUOTA",
        resume_state: "IMPLEMENTATION",
      });
      expect(Date.parse(done.first.wake_at) / 3_600_000).toBeCloseTo(RESETS_AT / 3600, 0);
      expect(done).toMatchObject({ attempts: [{ verdict: "PASS", summary: "Rounded it." }], refused_hosts: [] });
      expect(done.requests).toHaveLength(3);
      expect(done.requests[2].text).toMatch(/42-was-seen.*You were cut off/);
      expect(done.spent.cost_usd).toBeCloseTo(2 * done.first.spent.cost_usd, 6);
    },
  );

  test.runIf(rig.real)("gets past a dropped stream and a 529 without a pause", async (context) => {
    const error = { code: 529, type: "overloaded_error", message: "Overloaded" };
    const overloaded = { status: 529, error, headers: { "retry-after": "1" } };
    const faults = [{ text: "Half", drops: true }, overloaded];
    const steps = [rig.shell("sed -i s/floor/round/ src/cart.js"), ...faults, { text: "Rounded it." }];
    const done = await run(context, steps, { retries: 1 });

    expect(done.attempts, done.stop_reason).toMatchObject([{ verdict: "PASS", summary: "Rounded it." }]);
    expect(done.requests).toHaveLength(4);
  });

  test.skipIf(rig.real)("pauses on a usage limit until it resets", async (context) => {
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
