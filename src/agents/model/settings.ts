import { UserError } from "../../core/errors.js";

export interface ModelSettings {
  provider: "openai" | "anthropic";
  model: string;
  apiKey?: string;
  baseUrl?: string;
  /** Dollars for a million tokens. Undefined if it is not known. */
  price?: { input: number; output: number };
}

function isLoopback(url: string | undefined): boolean {
  return url !== undefined && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

function priceOf(text: string | undefined): ModelSettings["price"] {
  if (!text) return undefined;
  const [, input, output] = /^\s*(\d*\.?\d+)\s*,\s*(\d*\.?\d+)\s*$/.exec(text) ?? [];
  if (input && output) return { input: Number(input), output: Number(output) };
  throw new UserError(
    "bad-setting",
    `REPOPILOT_MODEL_PRICE is "${text}".`,
    "Give dollars per million tokens in and out, such as 3,15.",
  );
}

export function modelSettings(env: NodeJS.ProcessEnv): ModelSettings {
  const has = (suffix: string) => ["OPENAI", "ANTHROPIC"].find((name) => env[`${name}_${suffix}`]);
  const prefix = has("MODEL") ?? has("API_KEY") ?? "OPENAI";
  const [apiKey, model, baseUrl] = ["API_KEY", "MODEL", "BASE_URL"].map(
    (suffix) => env[`${prefix}_${suffix}`]?.trim() || undefined,
  );
  if (baseUrl && !(URL.canParse(baseUrl) && /^https?:/.test(baseUrl))) {
    throw new UserError(
      "bad-setting",
      `${prefix}_BASE_URL is not an http or https URL.`,
      "It looks like http://127.0.0.1:8080/v1.",
    );
  }
  if (!apiKey && !isLoopback(baseUrl)) {
    const hint =
      "Set OPENAI_API_KEY and OPENAI_MODEL, or ANTHROPIC_API_KEY and ANTHROPIC_MODEL. A server on loopback needs no key.";
    throw new UserError("no-key", `${prefix}_API_KEY is not set.`, hint);
  }
  if (!model) throw new UserError("no-model", `${prefix}_MODEL is not set.`, "Set it to the name of the model to use.");
  const price = priceOf(env.REPOPILOT_MODEL_PRICE) ?? (isLoopback(baseUrl) ? { input: 0, output: 0 } : undefined);
  return { provider: prefix === "OPENAI" ? "openai" : "anthropic", model, apiKey, baseUrl, price };
}
