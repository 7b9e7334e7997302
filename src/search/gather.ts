// Gets readings of blobs from the store, and makes and stores those that it lacks.
import { availableParallelism } from "node:os";
import { together } from "../core/collections.js";
import type { Progress } from "../core/run.js";
import type { Trees } from "../git/trees.js";
import type { SearchEntries } from "../store/search-entries.js";
import type { LanguageName } from "../syntax/parse.js";
import type { Postings } from "./postings.js";
import { progressBar } from "./progress-bar.js";
import { inNewThread, inThisThread, type Kind, type Reader, type Readings } from "./readers.js";

export type BlobSource = Pick<Trees, "gitText" | "readBlobs">;

/** What indexing works with. */
export interface Indexing<Source extends BlobSource = Trees> {
  trees: Source;
  entries: SearchEntries;
  progress: Progress;
  signal: AbortSignal;
}

export interface Wanted {
  /** The blob and its language. */
  key: string;
  oid: string;
  language: LanguageName | undefined;
}

export interface Gathered<K extends Kind> {
  readings: Map<string, Readings[K]>;
  /** The blobs that have no reading, and why. */
  unread: Map<string, "missing" | "huge">;
  /** How many were read now. */
  read: number;
}

const MAX_FILE_BYTES = 2 ** 20;
/** A thread takes about as long to start as one batch takes to read. */
const BATCHES_FOR_A_THREAD = 3;

/** Raise a prefix's number when the same bytes would give another reading. */
const KINDS: Record<Kind, { prefix: string; label: string; batchBytes: number }> = {
  digest: { prefix: "digest:1:", label: "Indexing files", batchBytes: 2 ** 22 },
  chunking: { prefix: "chunking:1:", label: "Parsing files", batchBytes: 2 ** 19 },
};

export function wanted(oid: string, language: LanguageName | undefined): Wanted {
  return { key: `${language ?? "text"}:${oid}`, oid, language };
}

/** Two lengths, the two arrays, then the rest as JSON. */
function pack({ postings, pairs = new Uint32Array(), ...rest }: { postings: Postings; pairs?: Uint32Array }): Buffer {
  const arrays = [Uint32Array.of(postings.length, pairs.length), postings, pairs];
  return Buffer.concat([...arrays.map(({ buffer }) => Buffer.from(buffer)), Buffer.from(JSON.stringify(rest))]);
}

function unpack<K extends Kind>(content: Buffer): Readings[K] {
  const pairsAt = 8 + 8 * content.readUInt32LE(0);
  const restAt = pairsAt + 4 * content.readUInt32LE(4);
  const copy = (from: number, to: number) => new Uint8Array(content.subarray(from, to)).buffer;
  return {
    ...JSON.parse(content.toString("utf8", restAt)),
    postings: new Float64Array(copy(8, pairsAt)),
    pairs: new Uint32Array(copy(pairsAt, restAt)),
  };
}

/** Groups the blobs by size. Those that will not be read go into `unread`. */
async function planBatches(
  trees: BlobSource,
  blobs: readonly Wanted[],
  batchBytes: number,
  unread: Gathered<Kind>["unread"],
) {
  const input = blobs.map(({ oid }) => `${oid}\n`).join("");
  const sizes = (await trees.gitText(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n").map(Number);
  const planned: Wanted[][] = [];
  let room = 0;
  for (const [index, blob] of blobs.entries()) {
    const size = sizes[index] ?? Number.NaN;
    if (Number.isNaN(size) || size > MAX_FILE_BYTES) {
      unread.set(blob.key, Number.isNaN(size) ? "missing" : "huge");
      continue;
    }
    if (room <= 0) {
      planned.push([]);
      room = batchBytes;
    }
    planned.at(-1)?.push(blob);
    room -= size;
  }
  return planned;
}

/** Each batch is stored when it is done, so an interruption loses little. */
async function readInto<K extends Kind>(
  gathered: Gathered<K>,
  kind: K,
  blobs: readonly Wanted[],
  { trees, entries, progress, signal }: Indexing<BlobSource>,
): Promise<void> {
  const { prefix, label, batchBytes } = KINDS[kind];
  const queue = await planBatches(trees, blobs, batchBytes, gathered.unread);
  gathered.read = queue.flat().length;
  const threads = Math.min(availableParallelism(), Math.floor(queue.length / BATCHES_FOR_A_THREAD));
  const advance = threads > 0 ? progressBar(progress, label, gathered.read) : () => {};
  const drain = async (reader: Reader) => {
    for (let batch = queue.pop(); batch; batch = queue.pop()) {
      signal.throwIfAborted();
      const contents = await trees.readBlobs(batch.map(({ oid }) => oid));
      const made = await reader.read(
        kind,
        contents.map((bytes, at) => ({ bytes, language: batch[at]?.language })),
      );
      const keyed = made.map((reading, at) => [batch[at]?.key ?? "", reading] as const);
      for (const [key, reading] of keyed) gathered.readings.set(key, reading);
      await entries.put(new Map(keyed.map(([key, reading]) => [prefix + key, pack(reading)])));
      advance(batch.length);
    }
  };
  const work = async () => {
    await using reader = threads > 0 && availableParallelism() > 1 ? inNewThread() : inThisThread();
    // Twice, so that it has a batch to work on while another is being fetched or stored.
    await together([drain(reader), drain(reader)]);
  };
  await together(Array.from({ length: Math.max(1, threads) }, work));
}

/** A reading of each blob, by key: from `known`, else from the store, else made now. */
export async function gather<K extends Kind>(
  indexing: Indexing<BlobSource>,
  kind: K,
  blobs: readonly Wanted[],
  known: ReadonlyMap<string, Readings[K]> = new Map(),
): Promise<Gathered<K>> {
  const { prefix } = KINDS[kind];
  const gathered: Gathered<K> = { readings: new Map(), unread: new Map(), read: 0 };
  const lacking = new Map<string, Wanted>();
  for (const blob of blobs) {
    const reading = known.get(blob.key);
    if (reading) gathered.readings.set(blob.key, reading);
    else lacking.set(prefix + blob.key, blob);
  }
  for (const [key, content] of await indexing.entries.find([...lacking.keys()])) {
    gathered.readings.set(key.slice(prefix.length), unpack<K>(content));
    lacking.delete(key);
  }
  if (lacking.size > 0) await readInto(gathered, kind, [...lacking.values()], indexing);
  return gathered;
}
