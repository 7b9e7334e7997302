// Picks the embedding model from the user's settings.
import { statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { UserError } from "../../core/errors.js";
import { isLoopback } from "../../core/loopback.js";
import type { Grants } from "../../core/run.js";
import type { Downloads } from "../../search/embeddings/downloads.js";
import type { Embedder } from "../../search/embeddings/embedder.js";
import { endpointEmbedder } from "../../search/embeddings/endpoint.js";
import { hubEmbedder } from "../../search/embeddings/hub.js";
import { onnxEmbedder, WEIGHTS, weightsIn } from "../../search/embeddings/onnx.js";
import type { Embedding } from "../../search/embeddings/vectors.js";
import { SearchVectors } from "../../store/search-vectors.js";
import type { Store } from "../../store/store.js";
import type { App } from "../app.js";

type ProviderGrants = Partial<Pick<Grants, "live_provider" | "unmetered">>;

const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2";

/** They hold SQLite's vectors in memory between searches. */
const lastUsed = new WeakMap<Store, SearchVectors>();

function badSetting(message: string): UserError {
  const hint = `Give a hub name such as ${DEFAULT_MODEL}, a folder that starts with / or ./, or none. See docs/search.md.`;
  return new UserError("bad-setting", message, hint);
}

function fromEndpoint(url: string, model: string | undefined, { env }: App, grants: ProviderGrants): Embedder {
  if (!URL.canParse(url) || !/^https?:/.test(url) || !model) {
    const hint = "Set REPOPILOT_EMBEDDINGS_URL like http://127.0.0.1:8080/v1, and REPOPILOT_EMBEDDINGS to its model.";
    throw new UserError("bad-setting", "An embeddings endpoint needs an http or https URL and a model's name.", hint);
  }
  const { host } = new URL(url);
  if (!grants.live_provider) {
    throw new UserError("not-granted", `Embedding sends text to ${host}.`, "Allow that with --allow-live-provider.");
  }
  if (!grants.unmetered && !isLoopback(url)) {
    throw new UserError("not-granted", `No cost ceiling can be held at ${host}.`, "Allow that with --unmetered.");
  }
  return endpointEmbedder({ url, model, apiKey: env.REPOPILOT_EMBEDDINGS_API_KEY?.trim() || undefined });
}

function fromFolder(folder: string, downloads: Downloads): Embedder {
  const weights = weightsIn(folder);
  if (!weights) throw badSetting(`REPOPILOT_EMBEDDINGS names ${folder}, which has none of ${WEIGHTS.join(", ")}.`);
  // Other weights in the same folder are another model.
  const { size, mtimeMs } = statSync(weights);
  return onnxEmbedder(`${folder}@${size}-${Math.floor(mtimeMs / 1000)}`, folder, downloads);
}

function chooseEmbedder(app: App, grants: ProviderGrants): Embedder | undefined {
  const { env, home, temporaryRoot, progress } = app;
  const [choice, url] = [env.REPOPILOT_EMBEDDINGS?.trim(), env.REPOPILOT_EMBEDDINGS_URL?.trim()];
  if (choice?.toLowerCase() === "none") return undefined;
  if (url) return fromEndpoint(url, choice, app, grants);
  const name = choice || DEFAULT_MODEL;
  const downloads = { cache: join(home, "models"), temporaryRoot, env, progress };
  if (isAbsolute(name) || name.startsWith(".")) return fromFolder(resolve(name), downloads);
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(name)) throw badSetting(`REPOPILOT_EMBEDDINGS is "${name}".`);
  const hubUrl = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  return hubEmbedder(name, { ...downloads, url: hubUrl, token: env.HF_TOKEN });
}

/** Undefined if the user turned embeddings off. Nothing is loaded or downloaded yet. */
export function openEmbedding(app: App, grants: ProviderGrants): Embedding | undefined {
  const embedder = chooseEmbedder(app, grants);
  if (!embedder) return undefined;
  const last = lastUsed.get(app.store);
  const vectors = last?.model === embedder.name ? last : new SearchVectors(app.store, embedder.name);
  lastUsed.set(app.store, vectors);
  return { embedder, vectors };
}
