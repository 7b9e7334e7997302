// Where a query's terms occur, found once for all the signals. Rarity is that among the source files.
import type { CodeIndex } from "./code-index.js";
import type { IndexedFile } from "./indexed-file.js";
import { eachPosting } from "./postings.js";
import type { Query, QueryTerm } from "./query.js";
import { countSource, rarity } from "./signals/signal.js";

export interface Match extends QueryTerm {
  holders: IndexedFile[];
  /** How often each of them holds it. */
  counts: number[];
  /** Three numbers for a section (its place among all, its length, a count): there are too many for an object each. */
  hits: number[];
  amongFiles: number;
  amongSections: number;
}

export function matchesOf({ files, source, sourceSections }: CodeIndex, query: Query): Match[] {
  const tallies = query.terms.map(({ term }) => ({
    term,
    holders: [] as IndexedFile[],
    counts: [] as number[],
    hits: [] as number[],
    sections: 0,
  }));
  // File by file, which keeps each one's postings in the processor's cache.
  for (const file of files) {
    for (const tally of tallies) {
      let total = 0;
      eachPosting(file.postings, tally.term, (at, count) => {
        tally.hits.push(file.firstSection + at, file.sections[at] ?? 0, count);
        tally.sections += Number(file.role === "source");
        total += count;
      });
      if (total === 0) continue;
      tally.holders.push(file);
      tally.counts.push(total);
    }
  }
  return query.terms.map((term, at) => {
    const { holders = [], counts = [], hits = [], sections = 0 } = tallies[at] ?? {};
    const amongFiles = rarity(countSource(holders), source.length);
    return { ...term, holders, counts, hits, amongFiles, amongSections: rarity(sections, sourceSections) };
  });
}
