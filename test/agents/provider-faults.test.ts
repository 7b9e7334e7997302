// Whole runs of the built-in agent, against a server that fails in the shapes that providers use.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { retriesOf, waitMs } from "../../src/agents/retry.js";
import { driveRun } from "../../src/app/runs/drive.js";
import { createTask } from "../../src/app/tasks/task.js";
import { ANALYSIS, FIX } from "../support/model.js";
import { CART } from "../support/projects.js";
import { bareMachine } from "./support/machine.js";
import { providerServer } from "./support/provider-server.js";

const [ANALYSES, FIXES] = [ANALYSIS, FIX].map((reply) => ({ text: JSON.stringify(reply) }));
const AT_ONCE = { "retry-after": "0" };
/** Of 1,100 tokens. A call reserves about $0.02. */
const ONE_CALL = 0.0011;

async function runOn(api, steps, { max_cost_usd = 1, env = {} } = {}) {
  await using server = await providerServer(steps);
  await using repo = bareMachine(CART);
  const prefix = { anthropic: "ANTHROPIC", google: "GEMINI" }[api] ?? "OPENAI";
  Object.assign(repo.env, env, {
    [`${api === "google" ? "GOOGLE_" : ""}${prefix}_BASE_URL`]: server.url,
    [`${prefix}_MODEL`]: "scripted",
    REPOPILOT_MODEL_API: api,
    REPOPILOT_MODEL_PRICE: "1,1",
  });
  await using app = await repo.app();
  const grants = { live_provider: true, max_cost_usd };
  const { run_id } = await createTask(app, { task: "Round the total", agent: "model", grants });
  return { ...(await driveRun(app, run_id)), requests: server.requests };
}

const chat = (message, finish_reason, usage = { prompt_tokens: 1000, completion_tokens: 100 }) => ({
  body: { choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }], usage },
});
const USAGE = { input_tokens: 1000, output_tokens: 100 };
const said = (part, phase = undefined) => ({ type: "message", id: "m", role: "assistant", phase, content: [part] });
const outputText = (text) => ({ type: "output_text", text, annotations: [] });
const response = (output, rest = {}) => ({
  body: { id: "r", created_at: 1, model: "m", output, usage: USAGE, ...rest },
});
const message = (content, stop_reason) => ({ body: { type: "message", content, stop_reason, usage: USAGE } });
const candidate = (text, finishReason, tokens = { candidatesTokenCount: 100 }) => ({
  body: {
    candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason }],
    usageMetadata: { promptTokenCount: 1000, ...tokens },
  },
});
const exhausted = (retryDelay) => ({
  error: {
    code: 429,
    message: "You exceeded your current quota, please check your plan and billing details.",
    status: "RESOURCE_EXHAUSTED",
    details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay }],
  },
});
const invalid = (text) => ({ status: 400, error: { type: "invalid_request_error", message: text } });

describe("a passing fault", () => {
  test.each([
    ["a 529", "anthropic", { status: 529, error: { type: "overloaded_error", message: "Overloaded" } }],
    ["a 500", "openai", { status: 500, error: { message: "The server had an error." }, headers: AT_ONCE }],
    ["a 429", "compatible", { status: 429, error: { message: "Rate limit reached for requests" }, headers: AT_ONCE }],
    ["Gemini's 429", "google", { status: 429, body: exhausted("0s") }],
    ["a gateway's 503 inside a 200", "compatible", { body: { error: { code: 503, message: "No" } }, headers: AT_ONCE }],
  ])("such as %s is waited out, and costs nothing", async (_, api, fault) => {
    const run = await runOn(api, [ANALYSES, fault, FIXES]);

    expect(run).toMatchObject({ state: "AWAITING_APPROVAL", spent: { cost_usd: 2 * ONE_CALL } });
    expect(run.requests).toHaveLength(3);
  });

  test("that lasts pauses the run", async () => {
    const run = await runOn("compatible", [{ status: 503, error: { message: "Busy." }, headers: AT_ONCE }]);

    expect(run).toMatchObject({ state: "PAUSED_QUOTA", spent: { cost_usd: 0 } });
    expect(run.requests).toHaveLength(5);
  });

  test("that drops the reply keeps its reserve, so it is tried again only while the ceiling holds", async () => {
    const dropped = { ...FIXES, drops: true };
    const run = await runOn("compatible", [ANALYSES, dropped, FIXES]);
    expect(run.state).toBe("AWAITING_APPROVAL");
    expect(run.spent.cost_usd).toBeGreaterThan(0.016);

    const poor = await runOn("compatible", [ANALYSES, dropped], { max_cost_usd: 0.03 });
    expect(poor).toMatchObject({ state: "FAILED", stop_hint: "Raise --max-cost-usd." });
    expect([poor.requests.length, poor.spent.cost_usd <= 0.03]).toEqual([2, true]);
  });

  test("is waited for as long as the provider asks, or ever longer, and never for more than a minute", () => {
    const jitter = fc.double({ min: 0, max: 1, noNaN: true });
    const isFair = (failures, askedMs, share) => {
      expect(waitMs(failures, new Date(5000 + askedMs), 5000, share)).toBe(askedMs > 60_000 ? undefined : askedMs);
      const wait = waitMs(failures, undefined, 0, share);
      expect(wait).toBeGreaterThanOrEqual(Math.min(60_000, 500 * 2 ** failures));
      expect(wait).toBeLessThanOrEqual(60_000);
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 99 }), fc.nat(120_000), jitter, isFair), { seed: 3 });
    expect(() => retriesOf({ REPOPILOT_AGENT_RETRIES: "many" })).toThrow("REPOPILOT_AGENT_RETRIES");
  });
});

const CUT = '{"summary": "Round';
test.each([
  ["cut off", "compatible", chat({ content: CUT }, "length")],
  ["cut off", "anthropic", message([{ type: "text", text: CUT }], "max_tokens")],
  ["cut off", "google", candidate(CUT, "MAX_TOKENS")],
  ["cut off", "openai", response([], { incomplete_details: { reason: "max_output_tokens" } })],
  ["refused to answer: I cannot.", "compatible", chat({ content: null, refusal: "I cannot." }, "stop")],
  ["refused to answer: I cannot.", "openai", response([said({ type: "refusal", refusal: "I cannot." })])],
  ["refused to answer.", "anthropic", message([], "refusal")],
  ["refused to answer.", "google", candidate("", "SAFETY")],
])("a reply is named as %j over the %s API, and is paid for once", async (cause, api, step) => {
  const run = await runOn(api, [step]);

  expect(run).toMatchObject({ state: "FAILED", stop_reason: expect.stringContaining(cause) });
  expect([run.requests.length, run.spent.cost_usd]).toEqual([1, ONE_CALL]);
});

test("a 429 for a request that is too large is final", async () => {
  const text =
    "Request too large for gpt-4o in organization org-a on tokens per min (TPM): Limit 30000, Requested 30601.";
  const run = await runOn("openai", [{ status: 429, error: { message: text, code: "rate_limit_exceeded" } }]);

  expect(run).toMatchObject({ state: "FAILED", stop_hint: expect.stringContaining("--retrieval-limit") });
  expect(run.requests).toHaveLength(1);
});

test("OpenAI's commentary is not taken for its answer", async () => {
  const commentary = said(outputText(JSON.stringify({ ...FIX, edits: [], summary: "Looking." })), "commentary");
  const run = await runOn("openai", [ANALYSES, response([commentary, said(outputText(FIXES.text), "final_answer")])]);

  expect(run.attempts).toMatchObject([{ changed_files: ["src/cart.js"] }]);
  expect(run.requests).toHaveLength(2);
});

describe("a Chat Completions server", () => {
  test("that wants max_completion_tokens, or takes no schema, is asked in its own way from then on", async () => {
    const run = await runOn("compatible", [
      invalid(
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      ),
      invalid("This response_format type is unavailable now"),
      ANALYSES,
      FIXES,
    ]);

    expect(run).toMatchObject({ state: "AWAITING_APPROVAL", spent: { cost_usd: 2 * ONE_CALL } });
    expect(
      run.requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens, body.response_format.type]),
    ).toEqual([
      [16_000, undefined, "json_schema"],
      [undefined, 16_000, "json_schema"],
      [undefined, 16_000, "json_object"],
      [undefined, 16_000, "json_object"],
    ]);
  });

  test("that refuses every form ends the run with a hint at REPOPILOT_MODEL_API", async () => {
    const run = await runOn("compatible", [invalid("This response_format type is unavailable now")]);

    expect(run).toMatchObject({ state: "FAILED", stop_hint: expect.stringContaining("REPOPILOT_MODEL_API") });
    expect(run.requests).toHaveLength(2);
  });

  test("that wraps its error in an array, as Gemini's does, is still heard", async () => {
    const run = await runOn("compatible", [{ status: 429, body: [exhausted("7200s")] }]);

    expect(run).toMatchObject({ state: "PAUSED_QUOTA", stop_reason: expect.stringContaining("your current quota") });
    expect(Date.parse(run.wake_at) - Date.parse(run.created_at)).toBeGreaterThanOrEqual(7_200_000);
  });
});

const THOUGHTFUL = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 16_100 };
test.each([
  ["google", candidate(ANALYSES.text, "STOP", { candidatesTokenCount: 100, thoughtsTokenCount: 15_000 })],
  ["compatible", chat({ content: ANALYSES.text }, "stop", THOUGHTFUL)],
])("Gemini's thinking is charged over the %s API, so the ceiling holds", async (api, step) => {
  const run = await runOn(api, [step, FIXES], { max_cost_usd: 0.03 });

  expect(run).toMatchObject({ state: "FAILED", spent: { cost_usd: 0.0161, output_tokens: 15_100 } });
  expect(run.requests).toHaveLength(1);
});
