// Gets digests from the store, and makes and stores those that it lacks.
import { availableParallelism } from "node:os";
import { together } from "../core/collections.js";
import type { Progress } from "../core/run.js";
import type { Trees } from "../git/trees.js";
import type { SearchEntries } from "../store/search-entries.js";
import type { LanguageName } from "../syntax/parse.js";
import { DIGEST_FORMAT, type Digest, skippedDigest } from "./digest.js";
import { type Digester, inNewThread, inThisThread } from "./digesters.js";
import { progressBar } from "./progress-bar.js";

/** What indexing works with. */
export interface Indexing {
  trees: Trees;
  entries: SearchEntries;
  progress: Progress;
  signal: AbortSignal;
}

export interface Wanted {
  key: string;
  oid: string;
  language: LanguageName | undefined;
}

const MAX_FILE_BYTES = 2 ** 20;
const BATCH_BYTES = 2 ** 19;
/** A thread takes about as long to start as one batch takes to parse. */
const BATCHES_FOR_A_THREAD = 3;

export function wanted(oid: string, language: LanguageName | undefined): Wanted {
  return { key: `blob:${DIGEST_FORMAT}:${language ?? "text"}:${oid}`, oid, language };
}

/** Two lengths, the two arrays, then the rest as JSON. */
function pack({ postings, pairs, ...rest }: Digest): Buffer {
  const arrays = [Uint32Array.of(postings.length, pairs.length), postings, pairs];
  return Buffer.concat([...arrays.map(({ buffer }) => Buffer.from(buffer)), Buffer.from(JSON.stringify(rest))]);
}

function unpack(content: Buffer): Digest {
  const pairsAt = 8 + 8 * content.readUInt32LE(0);
  const restAt = pairsAt + 4 * content.readUInt32LE(4);
  const copy = (from: number, to: number) => new Uint8Array(content.subarray(from, to)).buffer;
  return {
    ...JSON.parse(content.toString("utf8", restAt)),
    postings: new Float64Array(copy(8, pairsAt)),
    pairs: new Uint32Array(copy(pairsAt, restAt)),
  };
}

/** Groups the blobs by size. Those that will not be read go straight into `digests`. */
async function planBatches(trees: Trees, blobs: readonly Wanted[], digests: Map<string, Digest>): Promise<Wanted[][]> {
  const input = blobs.map(({ oid }) => `${oid}\n`).join("");
  const sizes = (await trees.gitText(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n").map(Number);
  const planned: Wanted[][] = [];
  let room = 0;
  for (const [index, blob] of blobs.entries()) {
    const size = sizes[index] ?? Number.NaN;
    if (Number.isNaN(size) || size > MAX_FILE_BYTES) {
      digests.set(blob.key, skippedDigest(Number.isNaN(size) ? "missing" : "huge"));
      continue;
    }
    if (room <= 0) {
      planned.push([]);
      room = BATCH_BYTES;
    }
    planned.at(-1)?.push(blob);
    room -= size;
  }
  return planned;
}

/** Each batch is stored when it is done, so an interruption loses little. Returns how many blobs were read. */
async function digestInto(digests: Map<string, Digest>, blobs: readonly Wanted[], indexing: Indexing): Promise<number> {
  const { trees, entries, progress, signal } = indexing;
  const queue = await planBatches(trees, blobs, digests);
  const total = queue.flat().length;
  const threads = Math.min(availableParallelism(), Math.floor(queue.length / BATCHES_FOR_A_THREAD));
  const advance = threads > 0 ? progressBar(progress, "Indexing files", total) : () => {};
  const drain = async (digester: Digester) => {
    for (let batch = queue.pop(); batch; batch = queue.pop()) {
      signal.throwIfAborted();
      const contents = await trees.readBlobs(batch.map(({ oid }) => oid));
      const made = await digester.digest(contents.map((bytes, at) => ({ bytes, language: batch[at]?.language })));
      const keyed = made.map((digest, at) => [batch[at]?.key ?? "", digest] as const);
      for (const [key, digest] of keyed) digests.set(key, digest);
      await entries.put(new Map(keyed.map(([key, digest]) => [key, pack(digest)])));
      advance(batch.length);
    }
  };
  const work = async () => {
    await using digester = threads > 0 ? inNewThread() : inThisThread();
    // Twice, so that it has a batch to parse while another is being read or stored.
    await together([drain(digester), drain(digester)]);
  };
  await together(Array.from({ length: Math.max(1, threads) }, work));
  return total;
}

/** A digest for each blob, by key: from `known`, else from the store, else made now. */
export async function gatherDigests(
  indexing: Indexing,
  blobs: readonly Wanted[],
  known: ReadonlyMap<string, Digest> = new Map(),
): Promise<{ digests: Map<string, Digest>; parsed: number }> {
  const digests = new Map<string, Digest>();
  const lacking = new Map<string, Wanted>();
  for (const blob of blobs) {
    const digest = known.get(blob.key);
    if (digest) digests.set(blob.key, digest);
    else lacking.set(blob.key, blob);
  }
  for (const [key, content] of await indexing.entries.find([...lacking.keys()])) {
    digests.set(key, unpack(content));
    lacking.delete(key);
  }
  return { digests, parsed: lacking.size > 0 ? await digestInto(digests, [...lacking.values()], indexing) : 0 };
}
