/**
 * How often each term occurs in each of some documents: one sorted array, of numbers that pack a term (32 bits), a
 * document (13) and a count (8). It is searched as it is stored, so opening an index builds nothing.
 */
export type Postings = Float64Array;

export const MAX_DOCUMENTS = 2 ** 13;
const HASHES = 2 ** 32;
const COUNTS = 2 ** 8;
const TERM_UNIT = MAX_DOCUMENTS * COUNTS;

/** By a term's low bits, where it was last entered. Only a guess, which is checked. */
const lately = new Uint32Array(2 ** 12);

export function postingsOf(documents: readonly ArrayLike<number>[]): Postings {
  const entries = new Float64Array(documents.reduce((sum, terms) => sum + terms.length, 0));
  let filled = 0;
  // Sorting is the dear part, so most repeats are counted before it.
  for (const [document, terms] of documents.entries()) {
    for (let at = 0; at < terms.length; at++) {
      const term = terms[at] ?? 0;
      const key = term * TERM_UNIT + document * COUNTS;
      const last = lately[term & 0xfff] ?? 0;
      const count = last < filled ? (entries[last] ?? 0) - key : 0;
      if (count > 0 && count < COUNTS) entries[last] = key + Math.min(count + 1, COUNTS - 1);
      else {
        lately[term & 0xfff] = filled;
        entries[filled++] = key + 1;
      }
    }
  }
  return merged(entries.subarray(0, filled).sort());
}

function merged(sorted: Float64Array): Postings {
  let kept = 0;
  for (let at = 0; at < sorted.length; ) {
    const key = Math.floor((sorted[at] ?? 0) / COUNTS) * COUNTS;
    let count = 0;
    for (; at < sorted.length && (sorted[at] ?? 0) - key < COUNTS; at++) count += (sorted[at] ?? 0) - key;
    sorted[kept++] = key + Math.min(count, COUNTS - 1);
  }
  return sorted.slice(0, kept);
}

/**
 * The first position that holds `value` or more. Hashes spread evenly, so it starts from the likely place, `share` of
 * the way along: the time goes in fetching memory, and a plain binary search fetches from all over.
 */
function lowerBound(sorted: Float64Array | Uint32Array, value: number, share: number): number {
  let low = Math.min(sorted.length, (share * sorted.length) | 0);
  let high = low;
  for (let step = 8; low > 0 && (sorted[low - 1] ?? 0) >= value; step *= 2) {
    high = low - 1;
    low = Math.max(0, low - step);
  }
  for (let step = 8; high < sorted.length && (sorted[high] ?? 0) < value; step *= 2) {
    low = high + 1;
    high = Math.min(sorted.length, high + step);
  }
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

const startOf = (postings: Postings, term: number) => lowerBound(postings, term * TERM_UNIT, term / HASHES);

export function hasPair(sorted: Uint32Array, pair: number): boolean {
  return sorted[lowerBound(sorted, pair, pair / HASHES)] === pair;
}

export function eachPosting(postings: Postings, term: number, visit: (document: number, count: number) => void): void {
  const base = term * TERM_UNIT;
  for (let at = startOf(postings, term); at < postings.length; at++) {
    const rest = (postings[at] ?? 0) - base;
    if (rest >= TERM_UNIT) return;
    visit(rest >>> 8, rest & (COUNTS - 1));
  }
}

export function countHolders(postings: Postings, term: number): number {
  return startOf(postings, term + 1) - startOf(postings, term);
}

export function holds(postings: Postings, term: number): boolean {
  return (postings[startOf(postings, term)] ?? Infinity) < (term + 1) * TERM_UNIT;
}
