// What the query says of where the code is: words of its path, the path itself, or a traceback's frames.
import { chunkAt } from "../chunks.js";
import type { CodeIndex } from "../code-index.js";
import type { IndexedFile, ParsedFile } from "../indexed-file.js";
import type { Query } from "../query.js";
import { filesCalled, framesIn, modulesIn, pathsIn } from "../references.js";
import { add, countSource, raise, rarity, type Signal, scaled } from "./signal.js";

export function pathSignal(index: CodeIndex, query: Query): Signal {
  const scores = new Float64Array(index.files.length);
  for (const { term, weight } of query.terms) {
    const holders = index.byPathTerm().get(term) ?? [];
    const worth = weight * rarity(countSource(holders), index.source.length);
    for (const { id } of holders) add(scores, id, worth);
  }
  return { files: scaled(index, scores), reason: () => "its path is named like the query" };
}

/** Each mention is the files that it may mean. */
function mentioned(index: CodeIndex, mentions: readonly IndexedFile[][], reason: string): Signal {
  const files = new Float64Array(index.files.length);
  for (const meant of mentions) for (const { id } of meant) raise(files, id, 1 / meant.length);
  return { files, reason: () => reason };
}

export function mentionSignal(index: CodeIndex, { text }: Query): Signal {
  return mentioned(
    index,
    pathsIn(text).map((path) => filesCalled(index, path)),
    "its file is mentioned",
  );
}

export function moduleSignal(index: CodeIndex, { text }: Query): Signal {
  return mentioned(index, modulesIn(index, text), "its module is mentioned");
}

export function tracebackSignal(index: CodeIndex, { text }: Query): Signal {
  const frames = framesIn(index, text);
  const files = new Float64Array(index.files.length);
  for (const [depth, { file }] of frames.entries()) raise(files, file.id, 1 / (1 + depth));
  const framed = (parsed: ParsedFile) => frames.map(({ file, line }) => file.id === parsed.id && chunkAt(parsed, line));
  return {
    files,
    chunks(file) {
      const chunks = framed(file);
      return file.chunks.map((chunk) => (chunks.includes(chunk) ? 1 / Math.sqrt(1 + chunks.indexOf(chunk)) : 0));
    },
    reason: ({ file, chunk }) => (framed(file).includes(chunk) ? "in the traceback" : undefined),
  };
}
