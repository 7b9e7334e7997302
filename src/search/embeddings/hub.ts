import { createWriteStream } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { hasCode, messageOf, UserError } from "../../core/errors.js";
import type { Progress } from "../../core/run.js";
import { temporaryFolder } from "../../git/temporary.js";
import type { Embedder } from "./embedder.js";
import { onnxEmbedder, POOLING, TOKENIZER, TOKENIZER_SETTINGS, WEIGHTS, weightsIn } from "./onnx.js";

export interface Hub {
  url: string;
  token?: string;
  /** Where models are kept. */
  cache: string;
  temporaryRoot: string;
  progress: Progress;
}

/** False if the model has no such file. */
async function downloadFile(url: string, to: string, { token }: Hub, signal: AbortSignal): Promise<boolean> {
  const response = await fetch(url, { signal, headers: token ? { authorization: `Bearer ${token}` } : {} });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 404) return false;
    throw new Error(`the hub answered ${response.status}`);
  }
  await mkdir(dirname(to), { recursive: true });
  await pipeline(response.body, createWriteStream(to));
  return true;
}

/** The folder appears whole or not at all. */
async function download(name: string, folder: string, hub: Hub, signal: AbortSignal): Promise<void> {
  await using temporary = await temporaryFolder(hub.temporaryRoot);
  const draft = join(temporary.path, "model");
  const get = (file: string) => downloadFile(`${hub.url}/${name}/resolve/main/${file}`, join(draft, file), hub, signal);
  if (!(await get(TOKENIZER))) throw new Error(`it has no ${TOKENIZER}`);
  for (const file of [TOKENIZER_SETTINGS, POOLING]) await get(file);
  for (const file of WEIGHTS) if (await get(file)) break;
  if (!weightsIn(draft)) throw new Error("it has no ONNX weights");
  await mkdir(dirname(folder), { recursive: true });
  await rename(draft, folder).catch((error) => {
    // Another process finished first.
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  });
}

/** `name` is `owner/model`. */
export function hubEmbedder(name: string, hub: Hub): Embedder {
  const folder = join(hub.cache, name);
  return {
    ...onnxEmbedder(name, folder),
    async prepare(signal) {
      if (weightsIn(folder)) return;
      hub.progress(`Downloading ${name}`);
      await download(name, folder, hub, signal).catch((error) => {
        signal.throwIfAborted();
        throw new UserError(
          "model-download-failed",
          `${name} could not be downloaded: ${messageOf(error.cause ?? error)}.`,
          "Search works without it. Set REPOPILOT_EMBEDDINGS to another model or to a folder, or pass --no-embeddings.",
        );
      });
    },
  };
}
