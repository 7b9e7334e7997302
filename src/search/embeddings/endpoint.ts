import { deadlineIn } from "../../core/deadline.js";
import { messageOf, UserError } from "../../core/errors.js";
import { redact } from "../../core/secrets.js";
import { firstLine } from "../../core/text.js";
import { type Embedder, unitVector } from "./embedder.js";

export interface Endpoint {
  /** The part before `/embeddings`. */
  url: string;
  model: string;
  apiKey?: string;
}

const TIMEOUT_MS = 120_000;

/** Any server that speaks OpenAI's embeddings API. */
export function endpointEmbedder({ url, model, apiKey }: Endpoint): Embedder {
  const { host } = new URL(url);
  return {
    name: `${model}@${host}`,
    async embed(texts, signal) {
      const { embedMany } = await import("ai");
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      try {
        const { embeddings } = await embedMany({
          model: createOpenAICompatible({ name: "endpoint", baseURL: url, apiKey }).embeddingModel(model),
          values: texts.map((text) => redact(text)),
          abortSignal: deadlineIn(TIMEOUT_MS / 1000, signal),
        });
        const size = embeddings[0]?.length;
        if (!size || embeddings.length !== texts.length || embeddings.some(({ length }) => length !== size)) {
          throw new Error("It did not give one vector of one size for each text.");
        }
        return embeddings.map(unitVector);
      } catch (error) {
        signal.throwIfAborted();
        const cause = redact(firstLine(apiKey ? messageOf(error).replaceAll(apiKey, "[key]") : messageOf(error)));
        const hint = "Check REPOPILOT_EMBEDDINGS, REPOPILOT_EMBEDDINGS_URL and REPOPILOT_EMBEDDINGS_API_KEY.";
        throw new UserError("provider-failed", `${host} gave no embeddings: ${cause}`, hint);
      }
    },
  };
}
