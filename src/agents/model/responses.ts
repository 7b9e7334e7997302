// What a model's server said, whichever provider's it is.
import { APICallError, type generateText } from "ai";
import { z } from "zod";
import { messageOf } from "../../core/errors.js";
import { StepFailure } from "../../core/run.js";
import { firstLine, jsonOf } from "../../core/text.js";
import type { Complaint } from "../failures.js";
import { endsInObject } from "../replies.js";

export type Generated = Pick<Awaited<ReturnType<typeof generateText>>, "content" | "usage" | "finishReason">;

/** With these the request never reached a server. */
const UNREACHED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|Connect Timeout/;
/** A gateway that gave up waiting may have left the model running. */
const GATEWAY_GAVE_UP = [502, 504, 524];

const errorBody = z.object({
  error: z.object({
    message: z.string(),
    code: z.unknown().optional(),
    details: z.array(z.object({ retryDelay: z.string().optional() })).catch([]),
  }),
});

/** OpenAI's models may say what they are about to do before they answer. */
export function textOf({ content }: Generated): string {
  const parts = content.filter((part) => part.type === "text");
  const answer = parts.filter(({ providerMetadata }) => providerMetadata?.openai?.phase !== "commentary");
  return (answer.length > 0 ? answer : parts).map(({ text }) => text).join("");
}

/** Over Chat Completions, Gemini counts its thinking only in the total. It is billed as output. */
export function tokensOf({ usage }: Generated): { input_tokens?: number; output_tokens?: number } {
  const { inputTokens: input_tokens, outputTokens, raw } = usage;
  const beyondInput = typeof raw?.total_tokens === "number" && input_tokens ? raw.total_tokens - input_tokens : 0;
  return { input_tokens, output_tokens: beyondInput > (outputTokens ?? 0) ? beyondInput : outputTokens };
}

/** For a reply that holds no answer, and that asking again would only repeat. */
export function stoppedShort(name: string, limit: number, reply: Generated, text: string): StepFailure | undefined {
  if (endsInObject(text)) return undefined;
  if (reply.finishReason === "length") {
    const message = `The reply of ${name} was cut off at the limit of ${limit} tokens.`;
    return new StepFailure(
      "MECHANICAL_OUTPUT_ERROR",
      message,
      "Raise REPOPILOT_MODEL_MAX_TOKENS. Thinking counts too.",
    );
  }
  if (reply.finishReason !== "content-filter") return undefined;
  const message = `${name} refused to answer${text.trim() ? `: ${firstLine(text)}` : "."}`;
  return new StepFailure("MECHANICAL_OUTPUT_ERROR", message, "Put the task in other words, or choose another model.");
}

function retryTime(headers: Record<string, string> = {}, delay = ""): Date | undefined {
  const value = headers["retry-after"] ?? delay.replace(/s$/, "");
  const time = /^\d*\.?\d+$/.test(value) ? Date.now() + Number(value) * 1000 : Date.parse(value);
  return Number.isNaN(new Date(time).getTime()) ? undefined : new Date(time);
}

function withCauses(error: unknown): string {
  return (
    messageOf(error) + (error instanceof Error && error.cause instanceof Error ? `: ${withCauses(error.cause)}` : "")
  );
}

export function complaintOf(error: unknown): Complaint {
  if (!APICallError.isInstance(error) || !error.statusCode) return { message: withCauses(error) };
  // Gemini wraps its error in an array.
  const said = errorBody.safeParse([jsonOf(error.responseBody ?? "")].flat()[0]).data?.error;
  // A gateway that has already sent 200 gives the status in the body.
  const status = error.statusCode < 300 && typeof said?.code === "number" ? said.code : error.statusCode;
  const code = error.responseBody?.includes("insufficient_quota") ? " (insufficient_quota)" : "";
  const message = said?.message ?? (error.responseBody === undefined ? withCauses(error) : error.message);
  return {
    message: `${status} ${message}${code}`,
    status,
    retryAt: retryTime(error.responseHeaders, said?.details.find(({ retryDelay }) => retryDelay)?.retryDelay),
  };
}

export function wasFree({ status = 0, message }: Complaint): boolean {
  return status >= 300 ? !GATEWAY_GAVE_UP.includes(status) : UNREACHED.test(message);
}
