// The SDK's provider for each API.
import type { LanguageModel } from "ai";
import { type Dispatcher, fetch as undiciFetch } from "undici";
import type { Complaint } from "../failures.js";
import type { ModelSettings } from "./settings.js";

/** Where Chat Completions servers differ. */
export interface Dialect {
  /** Azure's and OpenAI's reasoning models take only the second. */
  limitField: "max_tokens" | "max_completion_tokens";
  /** DeepSeek takes only `json_object`. */
  takesSchema: boolean;
}

export const usualDialect = ({ api }: ModelSettings): Dialect => ({
  limitField: "max_tokens",
  takesSchema: api !== "plain",
});

/** The dialect that a server's refusal asks for, if it asks for another. */
export function dialectAfter({ api }: ModelSettings, dialect: Dialect, complaint: Complaint): Dialect | undefined {
  const { status, message } = complaint;
  if ((api !== "compatible" && api !== "plain") || (status !== 400 && status !== 422)) return undefined;
  if (dialect.limitField === "max_tokens" && /\buse\W+max_completion_tokens/i.test(message))
    return { ...dialect, limitField: "max_completion_tokens" };
  if (dialect.takesSchema && /response_format|json_schema/.test(message)) return { ...dialect, takesSchema: false };
  return undefined;
}

export async function connect(
  { api, model, apiKey, baseUrl }: ModelSettings,
  { limitField, takesSchema }: Dialect,
  dispatcher: Dispatcher,
): Promise<LanguageModel> {
  // A redirect would take the key to another host.
  const fetch = ((url: string, init: object) =>
    undiciFetch(url, { ...init, dispatcher, redirect: "manual" })) as unknown as typeof globalThis.fetch;
  const options = { apiKey: apiKey(), baseURL: baseUrl, fetch };
  if (api === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(options)(model);
  if (api === "openai") return (await import("@ai-sdk/openai")).createOpenAI(options)(model);
  if (api === "google") return (await import("@ai-sdk/google")).createGoogleGenerativeAI(options)(model);
  return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
    ...options,
    name: "server",
    supportsStructuredOutputs: takesSchema,
    transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, [limitField]: max_tokens }),
  })(model);
}
