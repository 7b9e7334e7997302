// A sentence model in a folder laid out as on the Hugging Face hub, run on this machine.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { ifMissing, messageOf, UserError } from "../../core/errors.js";
import { decode, firstLine } from "../../core/text.js";
import type { Downloads } from "./downloads.js";
import { type Embedder, unitVector } from "./embedder.js";
import { fetchRuntime, hasRuntime, loadRuntime } from "./runtime.js";

/** The first that exists is used. */
export const WEIGHTS = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
export const TOKENIZER = "tokenizer.json";
export const TOKENIZER_SETTINGS = "tokenizer_config.json";
export const POOLING = "1_Pooling/config.json";

const MAX_TOKENS = 128;

type Encode = (text: string) => Promise<Float32Array>;

interface Tensor {
  data: unknown;
  dims: number[];
}

/** What is used of ONNX Runtime. */
interface Runtime {
  Tensor: new (type: "int64", data: BigInt64Array, dims: number[]) => Tensor;
  InferenceSession: {
    create(
      path: string,
      options: { intraOpNumThreads: number },
    ): Promise<{
      inputNames: string[];
      outputNames: string[];
      run(inputs: Record<string, Tensor>): Promise<Record<string, Tensor>>;
    }>;
  };
}

/** A server keeps each model loaded. */
const loaded = new Map<string, Encode>();

export function weightsIn(folder: string): string | undefined {
  return WEIGHTS.map((name) => join(folder, name)).find((path) => existsSync(path));
}

async function load(folder: string, weights: string, downloads: Downloads): Promise<Encode> {
  const readJson = async (name: string) => JSON.parse(decode(await readFile(join(folder, name))));
  const runtime = loadRuntime<Runtime>(downloads);
  const { Tokenizer } = await import("@huggingface/tokenizers");
  const tokenizer = new Tokenizer(
    await readJson(TOKENIZER),
    (await readJson(TOKENIZER_SETTINGS).catch(ifMissing)) ?? {},
  );
  const poolsFirstToken = (await readJson(POOLING).catch(ifMissing))?.pooling_mode_cls_token;
  const session = await runtime.InferenceSession.create(weights, { intraOpNumThreads: availableParallelism() });

  // One text at a time: a quantised model scales by the whole batch, so a text's vector would depend on its neighbours.
  return async (text) => {
    const all: number[] = tokenizer.encode(text).ids;
    const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
    const inputs: Record<string, number[]> = { input_ids: ids, attention_mask: ids.map(() => 1) };
    const tensor = (name: string) =>
      new runtime.Tensor("int64", BigInt64Array.from(inputs[name] ?? ids.map(() => 0), BigInt), [1, ids.length]);
    const outputs = await session.run(Object.fromEntries(session.inputNames.map((name) => [name, tensor(name)])));
    const output = outputs.sentence_embedding ?? outputs[session.outputNames[0] ?? ""];
    if (!(output?.data instanceof Float32Array)) throw new Error("Its output is not of 32-bit floats.");
    const sum = new Float32Array(output.dims.at(-1) ?? 0);
    const pooled = poolsFirstToken ? output.data.subarray(0, sum.length) : output.data;
    pooled.forEach((value, at) => {
      sum[at % sum.length] = (sum[at % sum.length] ?? 0) + value;
    });
    return unitVector(sum);
  };
}

export function onnxEmbedder(name: string, folder: string, downloads: Downloads): Required<Embedder> {
  return {
    name,
    prepare: (signal) => fetchRuntime(downloads, signal),
    async embed(texts, signal) {
      const weights = weightsIn(folder);
      if (!weights || !hasRuntime(downloads))
        throw new UserError("no-embeddings", `${name} is not on this machine.`, "Run `repopilot index`.");
      try {
        const encode = loaded.get(name + folder) ?? (await load(folder, weights, downloads));
        loaded.set(name + folder, encode);
        const vectors: Float32Array[] = [];
        for (const text of texts) {
          signal.throwIfAborted();
          vectors.push(await encode(text));
        }
        return vectors;
      } catch (error) {
        signal.throwIfAborted();
        const hint =
          "It must be an ONNX sentence model with its tokenizer.json. REPOPILOT_EMBEDDINGS=none does without.";
        throw new UserError(
          "bad-embedding-model",
          `The model in ${folder} cannot run: ${firstLine(messageOf(error))}`,
          hint,
        );
      }
    },
  };
}
