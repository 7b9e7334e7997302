import {
  APICallError,
  generateText,
  type LanguageModel,
  type LanguageModelUsage,
  NoObjectGeneratedError,
  Output,
} from "ai";
import { z } from "zod";
import { messageOf } from "../../core/errors.js";
import { StepFailure } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { clip, firstLine } from "../../core/text.js";
import type { Charged, Desk } from "../agent.js";
import type { ModelSettings } from "./settings.js";

const MAX_OUTPUT_TOKENS = 16_000;

export interface Question<T> {
  name: string;
  system: string;
  prompt: string;
  schema: z.ZodType<T>;
}

async function connect({ provider, model, apiKey = "none", baseUrl: baseURL }: ModelSettings): Promise<LanguageModel> {
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic({ apiKey, baseURL })(model);
  if (!baseURL) return (await import("@ai-sdk/openai")).createOpenAI({ apiKey })(model);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name: "server", apiKey, baseURL, supportsStructuredOutputs: true })(model);
}

function costOf({ price }: ModelSettings, input: number, output: number): number {
  return price ? (input * price.input + output * price.output) / 1e6 : 0;
}

function failureOf(error: unknown): StepFailure {
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  const message = `The model's server ${status ? `answered ${status}` : "could not be reached"}: ${redact(firstLine(messageOf(error)))}`;
  if (status === 429) return new StepFailure("RETRYABLE_QUOTA", message, "The run goes on with `repopilot resume`.");
  const isOurs = status !== undefined && status >= 400 && status < 500;
  return new StepFailure(
    isOurs ? "JOB_CONFIGURATION_ERROR" : "RETRYABLE_AGENT_ERROR",
    message,
    "Check the key, the model's name and the base URL.",
  );
}

async function generate(
  settings: ModelSettings,
  { name, system, prompt, schema }: Question<unknown>,
  signal: AbortSignal,
): Promise<Charged<string>> {
  const charged = (reply: string, usage?: LanguageModelUsage) => {
    const [input_tokens, output_tokens] = [usage?.inputTokens ?? 0, usage?.outputTokens ?? 0];
    return { reply, input_tokens, output_tokens, cost_usd: costOf(settings, input_tokens, output_tokens) };
  };
  try {
    const request = { system, prompt, output: Output.object({ name, schema }), maxOutputTokens: MAX_OUTPUT_TOKENS };
    const { text, usage } = await generateText({
      ...request,
      model: await connect(settings),
      maxRetries: 0,
      abortSignal: signal,
    });
    return charged(text, usage);
  } catch (error) {
    signal.throwIfAborted();
    if (NoObjectGeneratedError.isInstance(error)) return charged(error.text ?? "", error.usage);
    throw failureOf(error);
  }
}

function read<T>(schema: z.ZodType<T>, text: string): { value: T } | { fault: string } {
  try {
    const result = schema.safeParse(JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)));
    return result.success ? { value: result.data } : { fault: z.prettifyError(result.error).replace(/\s+/g, " ") };
  } catch {
    return { fault: "it is not a JSON object" };
  }
}

/** Asks for a structured answer. A malformed one is asked for once more. */
export async function ask<T>(settings: ModelSettings, desk: Desk, question: Question<T>): Promise<T> {
  const send = (name: string, text: string) => {
    const prompt = redact(text);
    // A token is at least a byte, so this is the worst case.
    const bytes = Buffer.byteLength(question.system + prompt + JSON.stringify(z.toJSONSchema(question.schema)));
    return desk.call(name, costOf(settings, bytes, MAX_OUTPUT_TOKENS), () =>
      generate(settings, { ...question, prompt }, desk.signal),
    );
  };
  const reply = await send(question.name, question.prompt);
  const first = read(question.schema, reply);
  if ("value" in first) return first.value;
  const again = `${question.prompt}\n\nYour reply could not be used: ${first.fault}\n\n${clip(reply, 4000)}\n\nReply with the JSON object alone.`;
  const second = read(question.schema, await send(`${question.name}-repair`, again));
  if ("value" in second) return second.value;
  const message = `The model's ${question.name} was malformed twice: ${firstLine(second.fault)}.`;
  throw new StepFailure("MECHANICAL_OUTPUT_ERROR", message, "Use a model and a server that support structured output.");
}
