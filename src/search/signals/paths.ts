// What the query says of where the code is: words of its path, the path itself, or a traceback's frames.
import type { CodeIndex } from "../code-index.js";
import type { Query } from "../query.js";
import { filesCalled, framesIn, modulesIn, pathsIn } from "../references.js";
import { add, countSource, raise, rarity, type Signal, scaled, scaledChunks } from "./signal.js";

export function pathSignal(index: CodeIndex, query: Query): Signal {
  const scores = new Float64Array(index.files.length);
  for (const { term, weight } of query.terms) {
    const holders = index.byPathTerm().get(term) ?? [];
    const worth = weight * rarity(countSource(holders), index.source.length);
    for (const { id } of holders) add(scores, id, worth);
  }
  return { files: scaled(index, scores), reason: () => "its path is named like the query" };
}

export function mentionSignal(index: CodeIndex, { text }: Query): Signal {
  const files = new Float64Array(index.files.length);
  for (const meant of pathsIn(text).map((path) => filesCalled(index, path))) {
    for (const { id } of meant) raise(files, id, 1 / meant.length);
  }
  // A module is often named only to import from it.
  for (const meant of modulesIn(index, text)) for (const { id } of meant) raise(files, id, 0.3 / meant.length);
  return { files, reason: () => "its file is mentioned" };
}

export function tracebackSignal(index: CodeIndex, { text }: Query): Signal {
  const frames = framesIn(index, text);
  const files = new Float64Array(index.files.length);
  for (const [depth, { file }] of frames.entries()) raise(files, file.id, 1 / (1 + depth));
  const chunk = scaledChunks(new Map(frames.map((frame, depth) => [frame.chunk, 1 / Math.sqrt(1 + depth)])));
  return { files, chunk, reason: (place) => (chunk(place) > 0 ? "in the traceback" : undefined) };
}
