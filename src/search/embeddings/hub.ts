import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, UserError } from "../../core/errors.js";
import { progressBar } from "../progress-bar.js";
import { type Downloads, downloadFolder } from "./downloads.js";
import type { Embedder } from "./embedder.js";
import { onnxEmbedder, POOLING, TOKENIZER, TOKENIZER_SETTINGS, WEIGHTS, weightsIn } from "./onnx.js";

export interface Hub extends Downloads {
  url: string;
  token?: string;
}

const LARGE_BYTES = 2 ** 20;

/** False if the model has no such file. */
async function downloadFile(url: string, to: string, { token, progress }: Hub, signal: AbortSignal): Promise<boolean> {
  const response = await fetch(url, { signal, headers: token ? { authorization: `Bearer ${token}` } : {} });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 404) return false;
    throw new Error(`the hub answered ${response.status}`);
  }
  await mkdir(dirname(to), { recursive: true });
  // The length of a compressed reply is not that of what comes out of it.
  const size = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
  const advance = size > LARGE_BYTES ? progressBar(progress, `Bytes of ${basename(to)}`, size) : undefined;
  const counting = async function* (chunks: AsyncIterable<Uint8Array>) {
    for await (const chunk of chunks) {
      advance?.(chunk.length);
      yield chunk;
    }
  };
  await pipeline(response.body, counting, createWriteStream(to));
  return true;
}

async function download(name: string, draft: string, hub: Hub, signal: AbortSignal): Promise<void> {
  const get = (file: string) => downloadFile(`${hub.url}/${name}/resolve/main/${file}`, join(draft, file), hub, signal);
  if (!(await get(TOKENIZER))) throw new Error(`it has no ${TOKENIZER}`);
  for (const file of [TOKENIZER_SETTINGS, POOLING]) await get(file);
  for (const file of WEIGHTS) if (await get(file)) break;
  if (!weightsIn(draft)) throw new Error("it has no ONNX weights");
}

async function fetchModel(name: string, folder: string, hub: Hub, signal: AbortSignal): Promise<void> {
  hub.progress(`Downloading ${name}`);
  await downloadFolder(folder, hub, (draft) => download(name, draft, hub, signal)).catch((error) => {
    signal.throwIfAborted();
    throw new UserError(
      "model-download-failed",
      `${name} could not be downloaded: ${messageOf(error.cause ?? error)}.`,
      "Search works without it. Set REPOPILOT_EMBEDDINGS to another model or to a folder, or pass --no-embeddings.",
    );
  });
}

/** `name` is `owner/model`. */
export function hubEmbedder(name: string, hub: Hub): Embedder {
  const folder = join(hub.cache, name);
  const local = onnxEmbedder(name, folder, hub);
  return {
    ...local,
    async prepare(signal) {
      if (!weightsIn(folder)) await fetchModel(name, folder, hub, signal);
      await local.prepare(signal);
    },
  };
}
