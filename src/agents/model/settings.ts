import { UserError } from "../../core/errors.js";
import { isLoopback } from "../../core/loopback.js";

/** `compatible` is Chat Completions with a JSON schema; `plain` is the same for a server that takes no schema. */
const APIS = ["openai", "anthropic", "google", "compatible", "plain"] as const;
/** In the order in which their variables are looked for. Anthropic's and Google's own tools take a URL without its version. */
const VENDORS = [
  { api: "openai", prefix: "OPENAI", urlVariable: "OPENAI_BASE_URL", url: "https://api.openai.com/v1", version: "" },
  {
    api: "anthropic",
    prefix: "ANTHROPIC",
    urlVariable: "ANTHROPIC_BASE_URL",
    url: "https://api.anthropic.com",
    version: "/v1",
  },
  {
    api: "google",
    prefix: "GEMINI",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    url: "https://generativelanguage.googleapis.com",
    version: "/v1beta",
  },
] as const;
const DEFAULT_MAX_OUTPUT_TOKENS = 16_000;

export interface ModelSettings {
  api: (typeof APIS)[number];
  model: string;
  baseUrl: string;
  isLocal: boolean;
  keyVariable: string;
  /** A function, so that printing or storing the settings cannot show the key. */
  apiKey(): string;
  maxOutputTokens: number;
  /** The user's own figure, in dollars for a million tokens. */
  price?: { input: number; output: number };
}

/** No message quotes a value: a key may have been pasted into the wrong variable. */
const bad = (message: string, hint: string) => new UserError("bad-setting", message, hint);

function priceOf(text: string | undefined): ModelSettings["price"] {
  if (!text) return undefined;
  const [, input, output] = /^(\d*\.?\d+)\s*,\s*(\d*\.?\d+)$/.exec(text) ?? [];
  if (input && output) return { input: Number(input), output: Number(output) };
  throw bad("REPOPILOT_MODEL_PRICE is not two numbers.", "Give dollars per million tokens in and out, such as 3,15.");
}

function tokensOf(text: string | undefined): number {
  if (!text) return DEFAULT_MAX_OUTPUT_TOKENS;
  if (/^[1-9]\d{0,6}$/.test(text)) return Number(text);
  throw bad("REPOPILOT_MODEL_MAX_TOKENS is not a whole number.", "It bounds one reply, such as 4096.");
}

function apiOf(text: string | undefined): ModelSettings["api"] | undefined {
  const api = APIS.find((each) => each === text?.toLowerCase());
  if (api || !text) return api;
  throw bad("REPOPILOT_MODEL_API names no known API.", `Choose one of: ${APIS.join(", ")}.`);
}

function urlOf(variable: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw bad(`${variable} is not an http or https URL without a password.`, "It looks like http://127.0.0.1:8080/v1.");
}

export function modelSettings(env: NodeJS.ProcessEnv): ModelSettings {
  const get = (name: string) => env[name]?.trim() || undefined;
  const having = (suffix: string) => VENDORS.find(({ prefix }) => get(`${prefix}_${suffix}`));
  const chosen = apiOf(get("REPOPILOT_MODEL_API"));
  const vendor =
    (chosen ? VENDORS.find(({ api }) => api === chosen) : (having("MODEL") ?? having("API_KEY"))) ?? VENDORS[0];
  const { prefix, urlVariable, version } = vendor;
  const [keyVariable, model] = [`${prefix}_API_KEY`, get(`${prefix}_MODEL`)];
  const key = get(keyVariable);
  const url = urlOf(urlVariable, get(urlVariable) ?? vendor.url);
  const isLocal = isLoopback(url);
  if (!key && !isLocal) {
    const hint =
      "Set OPENAI_API_KEY and OPENAI_MODEL, or the same two for ANTHROPIC or GEMINI. A server on loopback needs no key.";
    throw new UserError("no-key", `${keyVariable} is not set.`, hint);
  }
  if (key && /[^\x21-\x7e]/.test(key))
    throw bad(`${keyVariable} holds a space or another character that no key has.`, "Copy it again.");
  if (!model) throw new UserError("no-model", `${prefix}_MODEL is not set.`, "Set it to the name of the model to use.");
  const given = url.href.replace(/\/+$/, "");
  const baseUrl = given.endsWith(version) ? given : given + version;
  return {
    api: chosen ?? (vendor.api === "openai" && baseUrl !== vendor.url ? "compatible" : vendor.api),
    model,
    baseUrl,
    isLocal,
    keyVariable,
    apiKey: () => key ?? "none",
    maxOutputTokens: tokensOf(get("REPOPILOT_MODEL_MAX_TOKENS")),
    price: priceOf(get("REPOPILOT_MODEL_PRICE")),
  };
}
