// The chunks whose embeddings are nearest to the query's.
import type { CodeIndex } from "../code-index.js";
import type { NearPlace } from "../embeddings/vectors.js";
import type { Place } from "../indexed-file.js";
import { highest, raise, type Signal, scaled } from "./signal.js";

/** Some chunk is always the nearest, even to nonsense. Below this similarity it is no match. */
const UNRELATED = 0.2;

const keyOf = ({ file, chunk }: Place) => `${file.id} ${chunk.hash}`;

/** `near` come nearest first. Models differ in their range, so what counts is the lead over the last of them. */
export function meaningSignal(index: CodeIndex, near: readonly NearPlace[]): Signal {
  const floor = Math.max(UNRELATED, near.length > 1 ? (near.at(-1)?.similarity ?? 0) : 0);
  const related = near.filter(({ similarity }) => similarity > floor);
  const scores = new Float64Array(index.files.length);
  for (const { file, similarity } of related) raise(scores, file.id, similarity - floor);
  const unit = highest(scores);
  const leads = new Map(related.map((place) => [keyOf(place), (place.similarity - floor) / unit]));
  return {
    files: scaled(index, scores),
    chunks: (file) => file.chunks.map((chunk) => leads.get(keyOf({ file, chunk })) ?? 0),
    reason: (place) => (leads.has(keyOf(place)) ? "close in meaning" : undefined),
  };
}
