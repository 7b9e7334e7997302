// The real agent CLIs call the installed hook, against a scripted model and with nothing else to reach.
import { join } from "node:path";
import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { bareMachine } from "../agents/support/machine.js";
import { inLoopbackNamespace, URL } from "../agents/support/namespace.js";
import { providerServer } from "../agents/support/provider-server.js";
import { needs } from "../support/needs.js";
import { CART, CART_FIX, CART_TESTS, CART_WRONG, GREEN_CART } from "../support/projects.js";

const CLIS = process.env.TEST_AGENT_CLIS;
const SENT_BACK = "your changes break them";

const HOSTS = {
  claude: () => ({
    args: ["-p", "Round it.", "--output-format", "stream-json", "--verbose"],
    env: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: URL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  }),
  codex(repo) {
    const scripted = { name: "Scripted", wire_api: "responses", env_key: "CODEX_API_KEY", base_url: `${URL}/v1` };
    const settings = {
      model_provider: "scripted",
      model_providers: { scripted },
      features: { plugins: false, apps: false },
      analytics: { enabled: false },
      projects: { [repo.root]: { trust_level: "trusted" } },
    };
    repo.saveInHome(".codex/config.toml", stringify(settings));
    // Nobody is there to trust the hook that this test has just installed.
    return { args: ["exec", "--dangerously-bypass-hook-trust", "Round it."], env: { CODEX_API_KEY: "dummy" } };
  },
  gemini(repo) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    };
    repo.saveInHome(".gemini/settings.json", JSON.stringify(settings));
    return {
      args: ["-m", "gemini-2.5-flash", "-p", "Round it."],
      env: {
        GEMINI_API_KEY: "dummy",
        GOOGLE_GEMINI_BASE_URL: URL,
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        GEMINI_CLI_NO_RELAUNCH: "true",
      },
    };
  },
};

/** `editsFor` gives the files that the agent writes in answer to a request. */
async function runAgent(context, host, files, editsFor) {
  needs(context, CLIS, "the agent CLIs (TEST_AGENT_CLIS)");
  await using repo = bareMachine(files);
  repo.link("bash", "/bin/bash");
  await repo.cli("hooks", "install", host);
  const socket = join(repo.scratch, "model.sock");
  const edit = ({ text }) => {
    repo.write(editsFor(text));
    return { text: "Done." };
  };
  await using model = await providerServer([edit], socket);
  const { args, env } = HOSTS[host](repo);
  const output = await inLoopbackNamespace(context, socket, [join(CLIS, host), ...args], {
    cwd: repo.root,
    env: { ...repo.env, ...env },
  });
  const { runs } = (await repo.cli("list", "--json")).json();
  return {
    verdicts: runs.map(({ attempts }) => attempts[0].verdict),
    output: output.join("\n"),
    requests: model.requests.map(({ text }) => text),
  };
}

test.for(Object.keys(HOSTS))(
  "%s breaks a test and stops, is sent back, mends it and is let go",
  async (host, context) => {
    const editsFor = (text) => ({ "src/cart.js": text.includes(SENT_BACK) ? CART_FIX : CART_WRONG });
    const { verdicts, output, requests } = await runAgent(context, host, GREEN_CART, editsFor);
    expect(verdicts, output).toEqual(["NO_REGRESSION", "FAIL"]);
    expect(requests.at(-1)).toContain("too much off");
  },
);

test("Claude Code edits a test's expectation, and the person is told while the agent is not", async (context) => {
  const edits = { "test/cart.test.js": CART_TESTS.replace("50), 500", "50), 499") };
  const { verdicts, output, requests } = await runAgent(context, "claude", CART, () => edits);
  expect(verdicts).toEqual(["NEEDS_REVIEW"]);
  expect(output).toContain("You must read these changes");
  expect(requests.join()).not.toContain("NEEDS_REVIEW");
});
