// Words that follow one another in the query and in a file: an error message, or a name written another way.
import type { CodeIndex } from "../code-index.js";
import type { IndexedFile } from "../indexed-file.js";
import { lowerBound } from "../postings.js";
import type { Query } from "../query.js";
import { add, countSource, rarity, type Signal, saturated, scaled } from "./signal.js";

export function phraseSignal(index: CodeIndex, query: Query): Signal {
  const { files, source, sourceLength } = index;
  const averageLength = sourceLength / source.length || 1;
  const phrases = [...query.pairs].map(([pair, text]) => ({ pair, text, holders: [] as IndexedFile[] }));
  for (const file of files) {
    for (const { pair, holders } of phrases) if (file.pairs[lowerBound(file.pairs, pair)] === pair) holders.push(file);
  }
  const scores = new Float64Array(files.length);
  for (const { holders } of phrases) {
    const worth = rarity(countSource(holders), source.length);
    for (const { id, length } of holders) add(scores, id, worth * saturated(1, length / averageLength, 1.2, 0.5));
  }
  phrases.sort((a, b) => a.holders.length - b.holders.length);
  return {
    files: scaled(index, scores),
    reason: ({ file }) => `its file has the phrase "${phrases.find(({ holders }) => holders.includes(file))?.text}"`,
  };
}
