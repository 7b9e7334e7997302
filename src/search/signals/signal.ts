import type { CodeIndex } from "../code-index.js";
import type { IndexedFile, ParsedFile, Place } from "../indexed-file.js";

/** What one signal makes of a query. */
export interface Signal {
  /** By file ID. 1 is as good as the best source file. */
  files: Float64Array;
  /** Tells the chunks of one file apart. 1 is about as good as the best chunk of any file. */
  chunks?(file: ParsedFile): ArrayLike<number>;
  /** Asked only of a file that it scored, unless it has `chunks`. Undefined if it has nothing to say of this chunk. */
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

export function highest(scores: Float64Array): number {
  let most = 0;
  for (let at = 0; at < scores.length; at++) if ((scores[at] ?? 0) > most) most = scores[at] ?? 0;
  return most;
}

/** Scales in place to the best source file, unless another file is more than twice as good: that one then gets 2. */
export function scaled({ source }: CodeIndex, scores: Float64Array): Float64Array {
  let unit = highest(scores) / 2;
  if (unit === 0) return scores;
  for (const { id } of source) if ((scores[id] ?? 0) > unit) unit = scores[id] ?? 0;
  for (let id = 0; id < scores.length; id++) scores[id] = (scores[id] ?? 0) / unit;
  return scores;
}

export function countSource(files: readonly IndexedFile[]): number {
  return files.reduce((sum, { role }) => sum + Number(role === "source"), 0);
}
