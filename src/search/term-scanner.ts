// Finds the terms of UTF-8 text without making a string of each word, which would take most of a first answer's time.
import { readIdentifier, spellingsIn } from "./terms.js";

/** A token is a run of these bytes: those of ASCII's identifiers, and all that are not ASCII. */
const IN_TOKEN = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 127 || /\w/.test(String.fromCharCode(byte))),
);
const SLOTS = 2 ** 18;
/** Enough for a token as long as the largest file that is read. */
const MEMORY = 2 ** 22;

/** By a token's first hash, where `memory` holds it: its two hashes, its numbers of words and terms, then those. */
const slots = new Uint32Array(SLOTS);
const memory = new Int32Array(MEMORY);
let used = 1;

/** What a scan adds to. There is at most one word, and there are at most two terms, for each character. */
export interface Scanned {
  words: Uint32Array;
  wordCount: number;
  terms: Uint32Array;
  termCount: number;
}

function remember(token: string, first: number, second: number): number {
  const [words, terms]: [number[], number[]] = [[], []];
  for (const spelling of spellingsIn(token)) {
    const identifier = readIdentifier(spelling);
    words.push(...identifier.words);
    terms.push(...identifier.terms);
  }
  const entry = [first, second, words.length, terms.length].concat(words, terms);
  if (used + entry.length > MEMORY) {
    slots.fill(0);
    used = 1;
  }
  memory.set(entry, used);
  slots[first & (SLOTS - 1)] = used;
  used += entry.length;
  return used - entry.length;
}

/** Scans from `start` to the end of its line, and returns where the next line starts. */
export function scanLine(bytes: Buffer, start: number, into: Scanned): number {
  let end = start;
  while (end < bytes.length && bytes[end] !== 10) {
    // No identifier starts with a digit, or with any byte below one.
    if ((bytes[end] ?? 0) <= 57 || !IN_TOKEN[bytes[end] ?? 0]) {
      end++;
      continue;
    }
    const from = end;
    let first = 0x811c9dc5 | 0;
    let second = 0;
    for (; end < bytes.length && IN_TOKEN[bytes[end] ?? 0]; end++) {
      first = Math.imul(first ^ (bytes[end] ?? 0), 0x01000193);
      second = (Math.imul(second, 131) + (bytes[end] ?? 0)) | 0;
    }
    let at = slots[first & (SLOTS - 1)] ?? 0;
    if (memory[at] !== first || memory[at + 1] !== second)
      at = remember(bytes.toString("utf8", from, end), first, second);
    const termsAt = at + 4 + (memory[at + 2] ?? 0);
    const last = termsAt + (memory[at + 3] ?? 0);
    for (at += 4; at < termsAt; at++) into.words[into.wordCount++] = memory[at] ?? 0;
    for (; at < last; at++) into.terms[into.termCount++] = memory[at] ?? 0;
  }
  return end + 1;
}
