export interface Embedder {
  /** Stored with each vector: two embedders with one name give the same vectors. */
  name: string;
  /** Downloads what it lacks. Only `index` calls this. */
  prepare?(signal: AbortSignal): Promise<void>;
  /** Vectors of length 1. A `UserError` says why there are none. */
  embed(texts: readonly string[], signal: AbortSignal): Promise<Float32Array[]>;
}

export function unitVector(values: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}
