// BM25 over whole files, over their sections and over a parsed file's chunks. Average lengths are the source's.
import { unique } from "../../core/collections.js";
import type { CodeIndex } from "../code-index.js";
import type { IndexedFile, Place } from "../indexed-file.js";
import type { Match } from "../matches.js";
import { countHolders, eachPosting } from "../postings.js";
import { add, highest, rarity, type Signal, saturated, scaled } from "./signal.js";

const WORDS_NAMED = 5;

/** The best, half of the second and a third of the third. */
function bestFew(scores: Float64Array, { firstSection, sections }: IndexedFile): number {
  let first = 0;
  let second = 0;
  let third = 0;
  for (let at = firstSection; at < firstSection + sections.length; at++) {
    const score = scores[at] ?? 0;
    if (score <= third) continue;
    third = Math.min(second, score);
    second = Math.max(second, Math.min(first, score));
    first = Math.max(first, score);
  }
  return first + second / 2 + third / 3;
}

function matchedWords({ file, chunk }: Place, matches: readonly Match[]): string | undefined {
  const matched: string[] = [];
  for (const { term, spelling } of matches) {
    eachPosting(file.postings, term, (at) => file.chunks[at] === chunk && matched.push(spelling));
  }
  return matched.length > 0 ? `matches ${unique(matched).slice(0, WORDS_NAMED).join(", ")}` : undefined;
}

/** All the words, within the file's best few sections. */
export function sectionSignal(index: CodeIndex, matches: readonly Match[]): Signal {
  const averageLength = index.sourceLength / index.sourceSections || 1;
  const scoreOf = (count = 0, length = 0) => saturated(count, length / averageLength, 1.2, 0.6);
  const sections = new Float64Array(index.sections);
  for (const { weight, amongSections, hits } of matches) {
    const worth = weight * amongSections;
    for (let at = 0; at < hits.length; at += 3)
      add(sections, hits[at] ?? 0, worth * scoreOf(hits[at + 2], hits[at + 1]));
  }
  const best = highest(sections) || 1;
  const telling = matches.toSorted((a, b) => b.weight * b.amongFiles - a.weight * a.amongFiles);
  return {
    files: scaled(index, new Float64Array(index.files.map((file) => bestFew(sections, file)))),
    chunks({ chunks, postings }) {
      const scores = new Float64Array(chunks.length);
      for (const { term, weight, amongSections } of matches) {
        const worth = (weight * amongSections) / best;
        eachPosting(postings, term, (at, count) => add(scores, at, worth * scoreOf(count, chunks[at]?.length)));
      }
      return scores;
    },
    reason: (place) => matchedWords(place, telling),
  };
}

function inWholeFiles(index: CodeIndex, matches: readonly Match[], weightOf: (match: Match) => number): Signal {
  const averageLength = index.sourceLength / index.source.length || 1;
  const scores = new Float64Array(index.files.length);
  for (const match of matches) {
    const worth = weightOf(match) * match.amongFiles;
    match.holders.forEach(({ id, length }, at) => {
      add(scores, id, worth * saturated(match.counts[at] ?? 0, length / averageLength));
    });
  }
  return { files: scaled(index, scores), reason: () => undefined };
}

export function titleSignal(index: CodeIndex, matches: readonly Match[]): Signal {
  return inWholeFiles(index, matches, ({ inTitle }) => Number(inTitle));
}

/** All the words, anywhere in the file. One that many commit messages use says little of any one task. */
export function fileSignal(index: CodeIndex, matches: readonly Match[]): Signal {
  const { postings, commits } = index.history;
  return inWholeFiles(
    index,
    matches,
    ({ term, weight }) => weight * rarity(countHolders(postings, term), commits.length),
  );
}
