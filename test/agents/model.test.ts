import { inspect } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { OutOfMoney } from "../../src/agents/agent.js";
import { pricingOf } from "../../src/agents/model/prices.js";
import { modelSettings } from "../../src/agents/model/settings.js";
import { analyzeTask } from "../../src/app/search/analysis.js";
import { ANALYSIS, FIX, patchReply, ROUND, scriptedModel } from "../support/model.js";
import { CART, CART_FIX, CART_GREEN_TESTS, CART_TESTS, GREEN_CART } from "../support/projects.js";
import { bareMachine } from "./support/machine.js";
import { providerServer } from "./support/provider-server.js";
import { openTestAgent } from "./support/test-agent.js";

const MODEL = { name: "model" };
const KEY = "of-no-known-shape";
const APPROVE = { findings: [], summary: "Fine.", decision: "APPROVE" };
const look = (...lookups) => ({
  ...patchReply(),
  lookups: lookups.map(([tool, argument, start_line]) => ({ tool, argument, start_line })),
});

/** The built-in agent, on a model that gives these replies. */
async function scripted(replies, files = CART, extras = {}) {
  const model = await scriptedModel(replies);
  const repo = bareMachine(files);
  Object.assign(repo.env, model.env);
  const agent = await openTestAgent(repo, MODEL, extras);
  const dispose = async () => {
    for (const each of [agent, repo, model]) await each[Symbol.asyncDispose]();
  };
  return { ...agent, model, repo, [Symbol.asyncDispose]: dispose };
}

describe.each([
  ["openai", "OPENAI", "/v1", "/v1/responses"],
  ["anthropic", "ANTHROPIC", "", "/v1/messages"],
  ["google", "GEMINI", "", "/v1beta/models/scripted:generateContent"],
  ["compatible", "OPENAI", "/v1/", "/v1/chat/completions"],
  ["plain", "OPENAI", "/v1", "/v1/chat/completions"],
])("over the %s API", (api, prefix, suffix, path) => {
  async function serve(repo, steps) {
    const server = await providerServer(steps);
    const own = {
      [`${api === "google" ? "GOOGLE_" : ""}${prefix}_BASE_URL`]: server.url + suffix,
      [`${prefix}_MODEL`]: "scripted",
      [`${prefix}_API_KEY`]: KEY,
    };
    Object.assign(repo.env, own, { REPOPILOT_MODEL_API: api, REPOPILOT_MODEL_PRICE: "3,15" });
    return server;
  }

  test("it fixes a bug, reviews a diff, and pays less than it reserved", async () => {
    await using repo = bareMachine(CART);
    await using server = await serve(
      repo,
      [ANALYSIS, FIX, APPROVE].map((reply) => ({ text: JSON.stringify(reply) })),
    );
    await using agent = await openTestAgent(repo, MODEL);

    expect(await agent.filesOf(await agent.propose())).toEqual({ "src/cart.js": CART_FIX });
    expect(await agent.critique({ "src/cart.js": CART_FIX })).toEqual(APPROVE);
    expect(server.requests.map((request) => request.path)).toEqual([path, path, path]);
    expect(JSON.stringify(server.requests[0].headers)).toContain(KEY);
    expect(server.requests[1].text.includes('"required":["summary","edits","cannot_do","lookups"]')).toBe(
      api !== "plain",
    );
    const { cost_usd, reserve } = JSON.parse(agent.calls.get("patch"));
    expect(cost_usd).toBeCloseTo(0.0045);
    expect(reserve).toBeGreaterThan(0.24);
  });

  test("a 401 is final and a 429 waits as told, and neither costs anything or shows the key", async () => {
    await using repo = bareMachine(CART);
    const error = { code: 400, status: "ERROR", type: "error", message: `Not for ${KEY}` };
    await using _ = await serve(repo, [
      { status: 401, error },
      { status: 429, error, headers: { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" } },
    ]);
    await using agent = await openTestAgent(repo, MODEL);

    const free = { charge: { cost_usd: 0 }, message: expect.stringContaining("Not for [redacted credential]") };
    await expect(agent.propose()).rejects.toMatchObject({
      ...free,
      failureClass: "JOB_CONFIGURATION_ERROR",
      hint: `Check ${prefix}_API_KEY.`,
    });
    await expect(agent.propose()).rejects.toMatchObject({
      ...free,
      failureClass: "RETRYABLE_QUOTA",
      retryAt: new Date("2100-01-01"),
    });
  });
});

describe("a server", () => {
  async function failureFrom(step, { isClosed = false, timeout_seconds = 120 } = {}) {
    await using repo = bareMachine(CART);
    const server = await providerServer([step]);
    await using _ = isClosed ? await server[Symbol.asyncDispose]() : server;
    Object.assign(repo.env, { OPENAI_BASE_URL: server.url, OPENAI_MODEL: "m", REPOPILOT_MODEL_PRICE: "1,1" });
    repo.env.REPOPILOT_AGENT_RETRIES = "0";
    await using agent = await openTestAgent(repo, { ...MODEL, timeout_seconds });
    return await agent.propose().catch((error) => error);
  }

  test("that is down is tried again, at no cost", async () => {
    expect(await failureFrom({}, { isClosed: true })).toMatchObject({
      failureClass: "RETRYABLE_AGENT_ERROR",
      charge: { cost_usd: 0 },
    });
  });

  test("that hangs times out", async () => {
    expect(await failureFrom({ hangs: true }, { timeout_seconds: 0.2 })).toMatchObject({
      failureClass: "RETRYABLE_TIMEOUT",
    });
  });

  test("whose account is empty is not waited for", async () => {
    const error = { code: "insufficient_quota", message: "You exceeded your current quota." };
    expect(await failureFrom({ status: 429, error })).toMatchObject({ failureClass: "JOB_CONFIGURATION_ERROR" });
  });

  test("cannot redirect the key elsewhere", async () => {
    await using other = await providerServer([{ text: "{}" }]);
    await failureFrom({
      status: 307,
      error: { message: "Moved." },
      headers: { location: `${other.url}/chat/completions` },
    });
    expect(other.requests).toEqual([]);
  });
});

describe("the built-in agent", () => {
  test("searches, reads, greps and lists before it proposes, within the base's own files", async () => {
    const files = {
      ...CART,
      "src/tax.js": "export function levy() {\n  return 19;\n}\n",
      "docs/a.md": "one\ntwo\nneedle\n",
      ".env": "needle=hidden",
    };
    const first = look(["search", "levy"], ["grep", "needle"], ["list", "./docs/"], ["read", "docs/a.md", 2]);
    await using agent = await scripted(
      [ANALYSIS, first, look(["read", ".env"], ["read", "../../etc/passwd"]), FIX],
      files,
    );

    expect(await agent.filesOf(await agent.propose({ retrieval_limit: 1 }))).toEqual({ "src/cart.js": CART_FIX });
    expect(agent.model.prompt(1)).not.toContain("return 19");
    for (const shown of ["return 19", "docs/a.md:3:needle", "list ./docs/\ndocs/a.md", "of 4)\ntwo\nneedle"]) {
      expect(agent.model.prompt(2)).toContain(shown);
    }
    expect(agent.model.prompt(3)).toContain("passwd\nThere is no such file.");
    expect(agent.model.prompt(3)).not.toContain("hidden");
  });

  test.each([
    ["asks for the same thing again", () => "x", 4],
    ["never stops looking", (count) => `x${count}`, 21],
  ])("is made to answer when it %s", async (_, word, requests) => {
    let count = 0;
    await using agent = await scripted([ANALYSIS, () => look(["grep", word(count++)])]);

    await agent.propose();
    expect(agent.model.requests).toHaveLength(requests);
    expect(agent.model.prompt(-1)).not.toContain('"lookups"');
  });

  test("edits, reads and tests its draft in turns, never runs one that is out of scope, and repeats nothing when it is run again", async () => {
    const runTests = vi.fn().mockResolvedValueOnce("too much off: TypeError").mockResolvedValue("");
    const tried = (...edits) => ({ ...patchReply(...edits), run_tests: true });
    const replies = [
      tried(["package.json", "cart", "x"]),
      { ...tried(["src/cart.js", "Range", "Type"]), lookups: [{ tool: "grep", argument: "TypeError" }] },
      tried(["src/cart.js", "Type", "Range"], ROUND),
      patchReply(["src/cart.js", "ceil", "round"]),
      { ...patchReply(), summary: "Rounded." },
    ];
    await using agent = await scripted([ANALYSIS, ...replies], CART, { runTests });

    const proposal = await agent.propose({ allowed_paths: ["src"] });
    expect(await agent.filesOf(proposal)).toEqual({ "src/cart.js": CART_FIX });
    expect(proposal.summary).toBe("Rounded.");
    expect(agent.model.prompt(2)).toContain("outside the allowed paths");
    expect(agent.model.prompt(3)).toMatch(/grep TypeError\nsrc\/cart.js:2:.*with draft 1\ntoo much off: TypeError/s);
    expect(agent.model.prompt(4)).toMatch(/with draft 2\nNone failed.*applied \(draft 2\).*\+ {2}return Math.round/s);
    expect(agent.model.prompt(5)).toContain('does not hold the snippet "ceil"');
    expect(await agent.propose({ allowed_paths: ["src"] })).toEqual(proposal);
    expect([runTests.mock.calls.length, agent.model.requests.length]).toEqual([2, 6]);
  });

  test("hands in its draft when the money runs out", async () => {
    const replies = [ANALYSIS, { ...FIX, lookups: [{ tool: "list", argument: "." }] }];
    await using agent = await scripted(replies);
    const { call } = agent.agentContext;
    agent.agentContext.call = (name, ...rest) =>
      name === "patch-2" ? Promise.reject(new OutOfMoney("None is left.")) : call(name, ...rest);

    const proposal = await agent.propose();
    expect(await agent.filesOf(proposal)).toEqual({ "src/cart.js": CART_FIX });
    expect(proposal.summary).toContain("The money ran out");
  });

  test("with --run tries a draft in the sandbox, and the test that it brings proves the fix", async () => {
    const bringTest = ["test/cart.test.js", CART_GREEN_TESTS, CART_TESTS];
    const replies = [ANALYSIS, { ...patchReply(bringTest), run_tests: true }, FIX];
    await using agent = await scripted(replies, GREEN_CART);

    const done = await agent.repo.cli(
      "do",
      "Round the total",
      ...agent.model.flags,
      "--run",
      "--allow-write",
      ".",
      "--json",
    );
    expect(done.json().attempts).toMatchObject([{ verdict: "PASS", tests: { fixed: ["test/cart.test.js::rounds"] } }]);
    expect(agent.model.prompt(0)).toContain("add a test that fails without your change");
    expect(agent.model.prompt(2)).toMatch(/The tests, with draft 1\s+test\/cart.test.js::rounds/);
    expect(agent.model.prompt(2)).toContain("(test/cart.test.js:7:");
    expect(agent.model.prompt(2)).not.toContain("node:internal");
  });

  test("runs only the tests that its draft affects", async () => {
    const failing = 'import { test } from "node:test";\ntest("elsewhere", () => { throw new Error("No."); });\n';
    const files = { ...CART, "test/other.test.js": failing };
    const breaks = { ...patchReply(["src/cart.js", "Range", "Type"]), run_tests: true };
    await using agent = await scripted([ANALYSIS, breaks, patchReply(["src/cart.js", "Type", "Range"], ROUND)], files);

    await agent.repo.cli(
      "do",
      "Round the total",
      ...agent.model.flags,
      "--run",
      "--allow-write",
      "src",
      "--no-require-fix",
    );
    const [, results] = agent.model.prompt(2).split("The tests, with draft 1");
    expect(results).toContain("test/cart.test.js::too much off");
    expect(results).not.toContain("elsewhere");
  });

  test("is kept to the files that it may change, and is told of the scope before a wrong snippet", async () => {
    await using agent = await scripted([ANALYSIS, patchReply(["test/cart.test.js", "499 !== 500", "499 == 500"])]);
    const plan = { files: [{ path: "test/cart.test.js" }, { path: "src/cart.js" }] };

    expect((await agent.propose({ allowed_paths: ["src/cart.js"], plan })).refusal.code).toBe("out-of-scope");
    expect(JSON.stringify(agent.model.requests[1])).toContain('"path":{"type":"string","enum":["src/cart.js"]}');
    expect(JSON.stringify(agent.model.requests[1])).toContain('"maxItems":6');
    expect(agent.model.prompt(1)).toContain("## Likely files\n- src/cart.js\n\n");
    expect(agent.model.prompt(1).match(/^### \S+(?=.*read only)/gm)).toContain("### test/cart.test.js");
    expect(agent.model.prompt(1)).toContain("### src/cart.js (lines 1-4)");
  });

  test("is not offered the tests without --run", async () => {
    await using agent = await scripted([ANALYSIS, { ...FIX, run_tests: true }]);

    expect(await agent.propose()).toMatchObject({ kind: "patch" });
    expect(JSON.stringify(agent.model.requests)).not.toContain("run_tests");
  });

  test("asks once more for a malformed reply, and no more", async () => {
    await using agent = await scripted(["Sure!", ANALYSIS, '{"summary": "cut o']);

    await expect(agent.propose()).rejects.toMatchObject({ failureClass: "MECHANICAL_OUTPUT_ERROR" });
    expect([...agent.calls.keys()]).toEqual(["analysis", "analysis-repair", "patch", "patch-repair"]);
  });

  test("as a critic is shown the weak spots and the patched code, and may read more before it decides", async () => {
    const REJECT = { findings: ["src/cart.js:3 is untested."], summary: "No.", decision: "REQUEST_CHANGES" };
    await using agent = await scripted([{ ...APPROVE, lookups: [{ tool: "read", argument: "package.json" }] }, REJECT]);
    const range = (line) => [{ path: "src/cart.js", start_line: line, end_line: line }];
    const judgement = {
      verdict: "PASS",
      tests: { fixed: [] },
      reasons: [],
      warnings: [{ message: "A comment is gone." }],
      not_run: [],
      edited_tests: [],
      unproven: range(3),
      unrun: range(4),
    };

    expect(
      await agent.critique({ "src/cart.js": CART_FIX }, { role: "audit", judgement, invariants: ["Cents are whole."] }),
    ).toEqual(REJECT);
    for (const shown of [
      "Try to break it",
      "A comment is gone.",
      "noticing\n- src/cart.js:3",
      "no test runs\n- src/cart.js:4",
      "Cents are whole.",
      CART_FIX,
    ]) {
      expect(agent.model.prompt(0)).toContain(shown);
    }
    expect(agent.model.prompt(1)).toContain("node --test");
  });

  test("analyses a task only when that is granted and affordable", async () => {
    await using agent = await scripted([ANALYSIS, { status: 500 }]);
    const analyze = (grants, env = {}) =>
      analyzeTask({ ...agent.app, env: { ...agent.app.env, ...env } }, { task: "Round the total", grants });

    await expect(analyze({})).rejects.toMatchObject({ code: "not-granted" });
    await expect(analyze({ live_provider: true }, { REPOPILOT_MODEL_PRICE: "1,1" })).rejects.toMatchObject({
      hint: "Raise --max-cost-usd.",
    });
    expect(await analyze({ live_provider: true })).toEqual(ANALYSIS);
    await expect(analyze({ live_provider: true })).rejects.toMatchObject({ code: "provider-failed" });
  });
});

describe("settings", () => {
  const OPENAI = { OPENAI_API_KEY: KEY, OPENAI_MODEL: "gpt-4o-2024-08-06" };
  const costOf = async (env) => (await pricingOf(modelSettings(env)))?.(1000, 100);

  test("a price is the user's own, or nothing on loopback, or the list price on the provider's own server", async () => {
    expect(await costOf(OPENAI)).toBeCloseTo(0.0035, 6);
    expect(await costOf({ ANTHROPIC_API_KEY: KEY, ANTHROPIC_MODEL: "claude-sonnet-4-5" })).toBeCloseTo(0.0045, 6);
    expect(await costOf({ GEMINI_API_KEY: KEY, GEMINI_MODEL: "gemini-2.5-pro" })).toBeCloseTo(0.00225, 6);
    expect(await costOf({ ...OPENAI, REPOPILOT_MODEL_PRICE: "1, 10" })).toBeCloseTo(0.002, 6);
    expect(await costOf({ ...OPENAI, OPENAI_BASE_URL: "http://localhost:1/v1" })).toBe(0);
    expect(await costOf({ ...OPENAI, OPENAI_BASE_URL: "https://models.example/v1" })).toBeUndefined();
    expect(await costOf({ ...OPENAI, OPENAI_MODEL: "unheard-of" })).toBeUndefined();
  });

  test("they never show the key", () => {
    expect(inspect(modelSettings(OPENAI), { showHidden: true })).not.toContain(KEY);
  });

  test.each([
    ["OPENAI_BASE_URL", KEY],
    ["OPENAI_BASE_URL", `https://me:${KEY}@models.example`],
    ["OPENAI_API_KEY", `${KEY}\nmore`],
    ["REPOPILOT_MODEL_PRICE", KEY],
    ["REPOPILOT_MODEL_API", KEY],
    ["REPOPILOT_MODEL_MAX_TOKENS", KEY],
  ])("a bad %s is named, and not quoted", (name, value) => {
    expect(() => modelSettings({ ...OPENAI, [name]: value })).toThrow(new RegExp(`^${name} (?!.*${KEY})`, "s"));
  });
});
