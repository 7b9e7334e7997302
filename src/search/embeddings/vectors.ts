// Embeds an index's chunks, and finds those nearest to a query.
import { UserError } from "../../core/errors.js";
import { sha256 } from "../../core/hash.js";
import { editableText } from "../../patch/edits.js";
import { batches } from "../../store/batches.js";
import type { SearchVectors } from "../../store/search-vectors.js";
import { gist } from "../chunks.js";
import type { CodeIndex } from "../code-index.js";
import type { Indexing } from "../gather.js";
import type { ParsedFile, Place } from "../indexed-file.js";
import type { Parse } from "../parsing.js";
import { progressBar } from "../progress-bar.js";
import type { Embedder } from "./embedder.js";

export interface Embedding {
  embedder: Embedder;
  vectors: SearchVectors;
}

export interface NearPlace extends Place {
  similarity: number;
}

const BATCH_CHUNKS = 32;
const NEIGHBOURS = 100;
const MAX_QUERY_CHARACTERS = 2000;
/** With fewer of the source's chunks embedded, those would get a head start on the rest. */
const ENOUGH = 0.8;

const SAMPLED_FILES = 8;

interface Embedded {
  places: Map<string, Place>;
  /** The share of the source's chunks. */
  share: number;
}

const embeddedCache = new WeakMap<CodeIndex, { version: string; embedded: Embedded }>();

/** By the key of their vectors, with the source first. The path is embedded too, so it is part of the key. */
function placesOf(files: readonly ParsedFile[]): Map<string, Place> {
  const places = new Map<string, Place>();
  for (const file of files.toSorted((a, b) => Number(b.role === "source") - Number(a.role === "source"))) {
    const prefix = sha256(file.path).slice(0, 8);
    for (const chunk of file.chunks) places.set(prefix + chunk.hash, { file, chunk });
  }
  return places;
}

/** Stores each batch as it is made, so that a later call goes on from there. */
export async function embedFiles(
  parsed: readonly ParsedFile[],
  { embedder, vectors }: Embedding,
  { trees, progress, signal }: Indexing,
): Promise<{ model: string; vectors: number; added: number }> {
  await embedder.prepare?.(signal);
  const places = placesOf(parsed);
  const stored = await vectors.stored([...places.keys()]);
  const lacking = [...places].filter(([key]) => !stored.has(key));
  const advance = lacking.length > 0 ? progressBar(progress, "Embedding", lacking.length, 100) : () => {};
  for (const batch of batches(lacking, BATCH_CHUNKS)) {
    const files = [...new Set(batch.map(([, { file }]) => file))];
    const lines = (await trees.readBlobs(files.map(({ blob }) => blob.oid))).map((bytes) =>
      editableText(bytes).split("\n"),
    );
    const texts = batch.map(([, { file, chunk }]) => `${file.path} ${gist(lines[files.indexOf(file)] ?? [], chunk)}`);
    const made = await embedder.embed(texts, signal);
    await vectors.put(new Map(made.map((vector, at) => [batch[at]?.[0] ?? "", vector])));
    advance(batch.length);
  }
  await vectors.createIndex();
  return { model: embedder.name, vectors: places.size, added: lacking.length };
}

async function embeddedAmong(files: readonly ParsedFile[], vectors: SearchVectors): Promise<Embedded> {
  const all = [...placesOf(files)];
  const stored = await vectors.stored(all.map(([key]) => key));
  const source = all.filter(([, { file }]) => file.role === "source");
  return {
    places: new Map(all.filter(([key]) => stored.has(key))),
    share: source.length > 0 ? source.filter(([key]) => stored.has(key)).length / source.length : 1,
  };
}

async function embeddedOf(index: CodeIndex, parse: Parse, vectors: SearchVectors): Promise<Embedded | undefined> {
  const count = await vectors.count();
  if (count === 0) return undefined;
  const version = `${count} ${vectors.model}`;
  const cached = embeddedCache.get(index);
  if (cached?.version === version) return cached.embedded;
  // The vectors may all be another repository's, which is not worth parsing every file to find out.
  const files = index.source.length > 0 ? index.source : index.files;
  const sample = files.filter((_, at) => at % Math.ceil(files.length / SAMPLED_FILES) === 0);
  const sampled = await embeddedAmong(await parse(sample), vectors);
  const embedded = sampled.places.size > 0 ? await embeddedAmong(await parse(index.files), vectors) : sampled;
  embeddedCache.set(index, { version, embedded });
  return embedded;
}

/** Embeds the query alone. Throws a `UserError` if too little of the code is embedded, or the model is not at hand. */
export async function nearestPlaces(
  { index, parse, signal }: { index: CodeIndex; parse: Parse; signal: AbortSignal },
  { embedder, vectors }: Embedding,
  query: { text: string; allows(place: Place): boolean },
): Promise<NearPlace[]> {
  const embedded = await embeddedOf(index, parse, vectors);
  if (!embedded?.places.size || embedded.share < ENOUGH) {
    const amount = embedded?.places.size ? `Only ${Math.floor(100 * embedded.share)}%` : "None";
    throw new UserError("no-embeddings", `${amount} of this code is embedded yet.`, "Run `repopilot index`.");
  }
  const keys = [...embedded.places].filter(([, place]) => query.allows(place)).map(([key]) => key);
  const [vector] = await embedder.embed([query.text.slice(0, MAX_QUERY_CHARACTERS)], signal);
  const neighbours = vector ? await vectors.nearest(vector, keys, NEIGHBOURS) : [];
  return neighbours.flatMap(({ key, similarity }) => {
    const place = embedded.places.get(key);
    return place ? [{ ...place, similarity }] : [];
  });
}
