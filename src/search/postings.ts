/**
 * How often each term occurs in each of some documents: one sorted array, of numbers that pack a term (32 bits), a
 * document (13) and a count (8). It is searched as it is stored, so opening an index builds nothing.
 */
export type Postings = Float64Array;

export const MAX_DOCUMENTS = 2 ** 13;
const COUNTS = 2 ** 8;
const TERM_UNIT = MAX_DOCUMENTS * COUNTS;

export function postingsOf(documents: ReadonlyArray<readonly number[]>): Postings {
  const occurrences = new Float64Array(documents.reduce((sum, terms) => sum + terms.length, 0));
  let filled = 0;
  for (const [document, terms] of documents.entries()) {
    for (const term of terms) occurrences[filled++] = term * TERM_UNIT + document * COUNTS;
  }
  occurrences.sort();
  let kept = 0;
  for (let start = 0, end = 0; start < filled; start = end) {
    const occurrence = occurrences[start] ?? 0;
    while (occurrences[end] === occurrence) end++;
    occurrences[kept++] = occurrence + Math.min(end - start, COUNTS - 1);
  }
  return occurrences.slice(0, kept);
}

/** The first position that holds `value` or more. */
export function lowerBound(sorted: Float64Array | Uint32Array, value: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function eachPosting(postings: Postings, term: number, visit: (document: number, count: number) => void): void {
  const base = term * TERM_UNIT;
  for (let at = lowerBound(postings, base); at < postings.length; at++) {
    const rest = (postings[at] ?? 0) - base;
    if (rest >= TERM_UNIT) return;
    visit(rest >>> 8, rest & (COUNTS - 1));
  }
}
