import type { CodeIndex, Place } from "../code-index.js";
import type { Chunk } from "../digest.js";
import type { IndexedFile } from "../indexed-file.js";

/** What one signal makes of a query. */
export interface Signal {
  /** By file ID. 1 is as good as the best source file. */
  files: Float64Array;
  /** Tells the chunks of one file apart. 1 is as good as the best chunk. */
  chunk?(place: Place, at: number): number;
  /** Asked only of a file that it scored. Undefined if it has nothing to say of this chunk. */
  reason(place: Place): string | undefined;
}

/** BM25's inverse document frequency. */
export function rarity(holders: number, all: number): number {
  return Math.log(1 + (Math.max(all, holders) - holders + 0.5) / (holders + 0.5));
}

/** BM25's term frequency, for a document of this length relative to the average. */
export function saturated(count: number, relativeLength: number, k = 1.2, b = 0.75): number {
  return count / (count + k * (1 - b + b * relativeLength));
}

export function add(scores: Float64Array, at: number, amount: number): void {
  scores[at] = (scores[at] ?? 0) + amount;
}

export function raise(scores: Float64Array, at: number, least: number): void {
  scores[at] = Math.max(scores[at] ?? 0, least);
}

export function highest(scores: Iterable<number>): number {
  let most = 0;
  for (const score of scores) if (score > most) most = score;
  return most;
}

/** Scales to the best source file, unless another file is more than twice as good: that one then gets 2. */
export function scaled({ source }: CodeIndex, scores: Float64Array): Float64Array {
  const unit = Math.max(highest(source.map(({ id }) => scores[id] ?? 0)), highest(scores) / 2) || 1;
  return scores.map((score) => score / unit);
}

export function scaledChunks(scores: ReadonlyMap<Chunk, number>): (place: Place) => number {
  const unit = highest(scores.values()) || 1;
  return ({ chunk }) => (scores.get(chunk) ?? 0) / unit;
}

export function countSource(files: readonly IndexedFile[]): number {
  return files.reduce((sum, { role }) => sum + Number(role === "source"), 0);
}
