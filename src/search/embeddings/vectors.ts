// Embeds an index's chunks, and finds those nearest to a query.
import { UserError } from "../../core/errors.js";
import { sha256 } from "../../core/hash.js";
import { editableText } from "../../patch/edits.js";
import { batches } from "../../store/batches.js";
import type { SearchVectors } from "../../store/search-vectors.js";
import type { CodeIndex, Place } from "../code-index.js";
import { gist } from "../digest.js";
import type { Indexing } from "../digests.js";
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

const placesCache = new WeakMap<CodeIndex, Map<string, Place>>();
const storedCache = new WeakMap<CodeIndex, { version: string; places: [string, Place][] }>();

/** By the key of their vectors, with the source first. The path is embedded too, so it is part of the key. */
function placesOf(index: CodeIndex): Map<string, Place> {
  const places = placesCache.get(index) ?? new Map<string, Place>();
  if (places.size > 0) return places;
  for (const file of index.files.toSorted((a, b) => Number(b.role === "source") - Number(a.role === "source"))) {
    const prefix = sha256(file.path).slice(0, 8);
    for (const chunk of file.chunks) places.set(prefix + chunk.hash, { file, chunk });
  }
  placesCache.set(index, places);
  return places;
}

/** Stores each batch as it is made, so that a later call goes on from there. */
export async function embedIndex(
  index: CodeIndex,
  { embedder, vectors }: Embedding,
  { trees, progress, signal }: Indexing,
): Promise<{ model: string; vectors: number; added: number }> {
  await embedder.prepare?.(signal);
  const places = placesOf(index);
  const stored = await vectors.stored([...places.keys()]);
  const lacking = [...places].filter(([key]) => !stored.has(key));
  const advance = lacking.length > 0 ? progressBar(progress, "Embedding", lacking.length, 100) : () => {};
  for (const batch of batches(lacking, BATCH_CHUNKS)) {
    const files = [...new Set(batch.map(([, { file }]) => file))];
    const lines = (await trees.readBlobs(files.map(({ oid }) => oid))).map((bytes) => editableText(bytes).split("\n"));
    const texts = batch.map(([, { file, chunk }]) => `${file.path} ${gist(lines[files.indexOf(file)] ?? [], chunk)}`);
    const made = await embedder.embed(texts, signal);
    await vectors.put(new Map(made.map((vector, at) => [batch[at]?.[0] ?? "", vector])));
    advance(batch.length);
  }
  await vectors.createIndex();
  return { model: embedder.name, vectors: places.size, added: lacking.length };
}

async function embeddedPlaces(index: CodeIndex, vectors: SearchVectors): Promise<[string, Place][]> {
  const count = await vectors.count();
  if (count === 0) return [];
  const version = `${count} ${vectors.model}`;
  const cached = storedCache.get(index);
  if (cached?.version === version) return cached.places;
  const stored = await vectors.stored([...placesOf(index).keys()]);
  const places = [...placesOf(index)].filter(([key]) => stored.has(key));
  storedCache.set(index, { version, places });
  return places;
}

/** Embeds the query alone. Throws a `UserError` if too little of the code is embedded, or the model is not at hand. */
export async function nearestPlaces(
  index: CodeIndex,
  { embedder, vectors }: Embedding,
  query: { text: string; allows(place: Place): boolean; signal: AbortSignal },
): Promise<NearPlace[]> {
  const embedded = await embeddedPlaces(index, vectors);
  const inSource = embedded.reduce((sum, [, { file }]) => sum + Number(file.role === "source"), 0);
  if (embedded.length === 0 || inSource < ENOUGH * index.sourceChunks) {
    const amount = embedded.length === 0 ? "None" : `Only ${Math.floor((100 * inSource) / index.sourceChunks)}%`;
    throw new UserError("no-embeddings", `${amount} of this code is embedded yet.`, "Run `repopilot index`.");
  }
  const keys = embedded.filter(([, place]) => query.allows(place)).map(([key]) => key);
  const [vector] = await embedder.embed([query.text.slice(0, MAX_QUERY_CHARACTERS)], query.signal);
  const neighbours = vector ? await vectors.nearest(vector, keys, NEIGHBOURS) : [];
  return neighbours.flatMap(({ key, similarity }) => {
    const place = placesOf(index).get(key);
    return place ? [{ ...place, similarity }] : [];
  });
}
