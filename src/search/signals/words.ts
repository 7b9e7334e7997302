// BM25 over whole files and over their chunks, in one pass. Rarity and average length are those of the source files.
import { unique } from "../../core/collections.js";
import type { CodeIndex, Place } from "../code-index.js";
import { eachPosting } from "../postings.js";
import type { Query, QueryTerm } from "../query.js";
import { add, highest, rarity, type Signal, saturated, scaled } from "./signal.js";

export interface WordSignals {
  /** The title's words anywhere in the file. */
  title: Signal;
  /** All the words, within the file's best few chunks. */
  words: Signal;
  rarities: Map<number, number>;
}

const WORDS_NAMED = 5;

/** The best, half of the second and a third of the third. */
function bestFew(scores: Float64Array): number {
  let [first, second, third] = [0, 0, 0];
  for (const score of scores) {
    if (score <= third) continue;
    third = Math.min(second, score);
    second = Math.max(second, Math.min(first, score));
    first = Math.max(first, score);
  }
  return first + second / 2 + third / 3;
}

function matchedWords({ file, chunk }: Place, terms: readonly QueryTerm[]): string | undefined {
  const matched: string[] = [];
  for (const { term, spelling } of terms) {
    eachPosting(file.postings, term, (at) => file.chunks[at] === chunk && matched.push(spelling));
  }
  return matched.length > 0 ? `matches ${unique(matched).slice(0, WORDS_NAMED).join(", ")}` : undefined;
}

export function wordSignals(index: CodeIndex, query: Query): WordSignals {
  const { files, source, sourceLength, sourceChunks } = index;
  const [fileLength, chunkLength] = [sourceLength / source.length || 1, sourceLength / sourceChunks || 1];
  const titleScores = new Float64Array(files.length);
  const chunkScores = files.map(({ chunks }) => new Float64Array(chunks.length));
  // A hit is three numbers (file, chunk, count): a long query has too many of them for an object each.
  const tallies = query.terms.map((term) => ({ ...term, files: 0, chunks: 0, hits: [] as number[] }));
  // File by file, which keeps each one's postings in the processor's cache.
  for (const file of files) {
    const isSource = Number(file.role === "source");
    for (const tally of tallies) {
      const before = tally.hits.length;
      eachPosting(file.postings, tally.term, (at, count) => tally.hits.push(file.id, at, count));
      tally.chunks += (isSource * (tally.hits.length - before)) / 3;
      tally.files += tally.hits.length > before ? isSource : 0;
    }
  }

  const rarities = new Map(tallies.map((tally) => [tally.term, rarity(tally.files, source.length)]));
  for (const { term, weight, inTitle, chunks, hits } of tallies) {
    const worth = weight * rarity(chunks, sourceChunks);
    let inFile = 0;
    for (let hit = 0; hit < hits.length; hit += 3) {
      const id = hits[hit] ?? 0;
      const at = hits[hit + 1] ?? 0;
      const count = hits[hit + 2] ?? 0;
      const file = files[id];
      const scores = chunkScores[id];
      if (!file || !scores) continue;
      add(scores, at, worth * saturated(count, (file.chunks[at]?.length ?? 0) / chunkLength, 1.2, 0.6));
      inFile += count;
      if (hits[hit + 3] === id) continue;
      if (inTitle) add(titleScores, id, (rarities.get(term) ?? 0) * saturated(inFile, file.length / fileLength));
      inFile = 0;
    }
  }

  const bestChunk = highest(chunkScores.map(highest)) || 1;
  const worthOf = ({ term, weight }: QueryTerm) => weight * (rarities.get(term) ?? 0);
  const telling = query.terms.toSorted((a, b) => worthOf(b) - worthOf(a));
  return {
    rarities,
    title: { files: scaled(index, titleScores), reason: () => undefined },
    words: {
      files: scaled(index, Float64Array.from(chunkScores, bestFew)),
      chunk: ({ file }, at) => (chunkScores[file.id]?.[at] ?? 0) / bestChunk,
      reason: (place) => matchedWords(place, telling),
    },
  };
}
