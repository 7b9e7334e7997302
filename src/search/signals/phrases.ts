// Words that follow one another in the query and in a file: an error message, or a name written another way.
import type { CodeIndex } from "../code-index.js";
import type { Match } from "../matches.js";
import { hasPair } from "../postings.js";
import type { Query } from "../query.js";
import { add, countSource, rarity, type Signal, saturated, scaled } from "./signal.js";

export function phraseSignal(index: CodeIndex, query: Query, matches: readonly Match[]): Signal {
  const { files, source, sourceLength } = index;
  const averageLength = sourceLength / source.length || 1;
  const byWord = new Map(matches.map(({ term, holders }) => [term, holders]));
  const phrases = [...query.pairs].map(([pair, { text, words }]) => {
    // Only a file with its rarer word can have it.
    const [rarer = files] = words.map((word) => byWord.get(word) ?? files).sort((a, b) => a.length - b.length);
    return { text, holders: rarer.filter(({ pairs }) => hasPair(pairs, pair)) };
  });
  const scores = new Float64Array(files.length);
  for (const { holders } of phrases) {
    const worth = rarity(countSource(holders), source.length);
    for (const { id, length } of holders) add(scores, id, worth * saturated(1, length / averageLength, 1.2, 0.5));
  }
  phrases.sort((a, b) => a.holders.length - b.holders.length);
  return {
    files: scaled(index, scores),
    reason: ({ file }) =>
      `its file has the phrase "${phrases.find(({ holders }) => holders.some(({ id }) => id === file.id))?.text}"`,
  };
}
