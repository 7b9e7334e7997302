// One request to a model's server.
import { generateText, Output } from "ai";
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { redact } from "../../core/secrets.js";
import { type Charged, ChargedFailure } from "../agent.js";
import { withoutCredentials } from "../credentials.js";
import { failureOf, timedOut } from "../failures.js";
import { connect, type Dialect, dialectAfter, usualDialect } from "./connect.js";
import type { Pricing } from "./prices.js";
import { complaintOf, type Generated, stoppedShort, textOf, tokensOf, wasFree } from "./responses.js";
import type { ModelSettings } from "./settings.js";

const REQUEST_HINT =
  "Check the model's name and the base URL. REPOPILOT_MODEL_API chooses the API: openai, anthropic, google, compatible or plain.";

// The SDK would print them on stdout, which may be JSON.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Model extends ModelSettings {
  pricing: Pricing;
  /** For one request. */
  seconds: number;
  retries: number;
  /** Set once its server has refused the usual one. */
  dialect?: Dialect;
}

export interface Request {
  name: string;
  system: string;
  prompt: string;
  schema: Record<string, unknown>;
}

/** A token is at least a byte, and a server adds a few of its own. */
export function worstCost({ pricing, maxOutputTokens }: Model, request: Request): number {
  return pricing(Buffer.byteLength(JSON.stringify(request)) + 1000, maxOutputTokens);
}

/** A request that is refused for its form costs nothing, so it is sent again in the form that the server asks for. */
async function generate(
  model: Model,
  request: Request,
  dispatcher: Dispatcher,
  signal: AbortSignal,
): Promise<Generated> {
  const { name, system, prompt, schema } = request;
  const dialect = model.dialect ?? usualDialect(model);
  try {
    return await generateText({
      model: await connect(model, dialect, dispatcher),
      system,
      prompt,
      // The schema is sent, and the reply is left as text: the SDK's own parser would throw away why it ended.
      output: { ...Output.text(), responseFormat: Promise.resolve({ type: "json", name, schema }) },
      maxOutputTokens: model.maxOutputTokens,
      maxRetries: 0,
      providerOptions: { openai: { store: false } },
      abortSignal: signal,
    });
  } catch (error) {
    const next = dialectAfter(model, dialect, complaintOf(error));
    if (!next) throw error;
    model.dialect = next;
    return generate(model, request, dispatcher, signal);
  }
}

/** Gives the reply's text, well formed or not, since it has been paid for. */
export async function send(model: Model, request: Request, signal: AbortSignal): Promise<Charged<string>> {
  const reserve = worstCost(model, request);
  const scrub = (text: string) => redact(withoutCredentials(text, [model.apiKey()]));
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(model.seconds * 1000), 2 ** 31 - 1));
  // Node's own fetch gives up after five minutes, which a slow model may need.
  const dispatcher = new (model.isLocal ? Agent : EnvHttpProxyAgent)({ headersTimeout: 0, bodyTimeout: 0 });
  const generated = await generate(model, request, dispatcher, AbortSignal.any([signal, deadline]))
    .catch((error) => {
      signal.throwIfAborted();
      if (deadline.aborted) throw timedOut(model.model, model.seconds);
      const complaint = complaintOf(error);
      throw failureOf(
        { name: model.model, loginHint: `Check ${model.keyVariable}.`, requestHint: REQUEST_HINT },
        { ...complaint, message: scrub(complaint.message) },
        { cost_usd: wasFree(complaint) ? 0 : reserve },
      );
    })
    .finally(() => dispatcher.destroy());
  const { input_tokens, output_tokens } = tokensOf(generated);
  const cost_usd = input_tokens && output_tokens !== undefined ? model.pricing(input_tokens, output_tokens) : reserve;
  const [reply, charge] = [textOf(generated), { input_tokens, output_tokens, cost_usd }];
  const failure = stoppedShort(model.model, model.maxOutputTokens, generated, scrub(reply));
  if (failure) throw new ChargedFailure(failure, charge);
  return { ...charge, reply };
}
