// One request to a model's server.
import {
  APICallError,
  generateText,
  jsonSchema,
  type LanguageModel,
  type LanguageModelUsage,
  NoObjectGeneratedError,
  Output,
} from "ai";
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch as undiciFetch } from "undici";
import { messageOf } from "../../core/errors.js";
import { redact } from "../../core/secrets.js";
import type { Charged } from "../agent.js";
import { withoutCredentials } from "../credentials.js";
import { type Complaint, failureOf, timedOut } from "../failures.js";
import type { Pricing } from "./prices.js";
import type { ModelSettings } from "./settings.js";

/** With these the request never reached a server. */
const UNREACHED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|Connect Timeout/;

// The SDK would print them on stdout, which may be JSON.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Model extends ModelSettings {
  pricing: Pricing;
  /** For one request. */
  seconds: number;
}

export interface Request {
  name: string;
  system: string;
  prompt: string;
  schema: object;
}

/** A token is at least a byte, and a server adds a few of its own. */
export function worstCost({ pricing, maxOutputTokens }: Model, request: Request): number {
  return pricing(Buffer.byteLength(JSON.stringify(request)) + 1000, maxOutputTokens);
}

async function connect({ api, model, apiKey, baseUrl }: Model, dispatcher: Dispatcher): Promise<LanguageModel> {
  // A redirect would take the key to another host.
  const fetch = ((url: string, init: object) =>
    undiciFetch(url, { ...init, dispatcher, redirect: "manual" })) as unknown as typeof globalThis.fetch;
  const options = { apiKey: apiKey(), baseURL: baseUrl, fetch };
  if (api === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(options)(model);
  if (api === "openai") return (await import("@ai-sdk/openai")).createOpenAI(options)(model);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...options, name: "server", supportsStructuredOutputs: api === "compatible" })(model);
}

function retryTime(headers: Record<string, string> = {}): Date | undefined {
  const value = headers["retry-after"] ?? "";
  const time = /^\d*\.?\d+$/.test(value) ? Date.now() + Number(value) * 1000 : Date.parse(value);
  return Number.isNaN(new Date(time).getTime()) ? undefined : new Date(time);
}

function complaintOf(error: unknown): Complaint {
  if (!APICallError.isInstance(error) || !error.statusCode) return { message: messageOf(error) };
  const code = error.responseBody?.includes("insufficient_quota") ? " (insufficient_quota)" : "";
  return {
    message: `${error.statusCode} ${error.message}${code}`,
    status: error.statusCode,
    retryAt: retryTime(error.responseHeaders),
  };
}

/** Gives the reply's text, well formed or not, since it has been paid for. */
export async function send(model: Model, request: Request, signal: AbortSignal): Promise<Charged<string>> {
  const reserve = worstCost(model, request);
  const charged = (reply: string, usage?: LanguageModelUsage) => {
    const { inputTokens: input_tokens, outputTokens: output_tokens } = usage ?? {};
    const cost_usd = input_tokens && output_tokens !== undefined ? model.pricing(input_tokens, output_tokens) : reserve;
    return { reply, input_tokens, output_tokens, cost_usd };
  };
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(model.seconds * 1000), 2 ** 31 - 1));
  // Node's own fetch gives up after five minutes, which a slow model may need.
  const dispatcher = new (model.isLocal ? Agent : EnvHttpProxyAgent)({ headersTimeout: 0, bodyTimeout: 0 });
  try {
    const { text, usage } = await generateText({
      model: await connect(model, dispatcher),
      system: request.system,
      prompt: request.prompt,
      output: Output.object({ name: request.name, schema: jsonSchema(request.schema) }),
      maxOutputTokens: model.maxOutputTokens,
      maxRetries: 0,
      providerOptions: { openai: { store: false } },
      abortSignal: AbortSignal.any([signal, deadline]),
    });
    return charged(text, usage);
  } catch (error) {
    signal.throwIfAborted();
    if (deadline.aborted) throw timedOut(model.model, model.seconds);
    if (NoObjectGeneratedError.isInstance(error)) return charged(error.text ?? "", error.usage);
    const complaint = complaintOf(error);
    const { status = 0, message } = complaint;
    // A gateway that gave up waiting may have left the model running.
    const wasFree = status >= 300 ? ![502, 504, 524].includes(status) : UNREACHED.test(message);
    throw failureOf(
      { name: model.model, loginHint: `Check ${model.keyVariable}.` },
      { ...complaint, message: redact(withoutCredentials(message, [model.apiKey()])) },
      { cost_usd: wasFree ? 0 : reserve },
    );
  } finally {
    await dispatcher.destroy();
  }
}
