// Text as numbers: a term is the 32-bit hash of a word's stem, or of a whole identifier.
import { stemmer } from "stemmer";

export interface Identifier {
  /** The stems of its words, in order: `parseHTTPHeaders` has three. */
  words: number[];
  /** Those, and the identifier itself if it is more than one word. */
  terms: number[];
}

const IDENTIFIER = /[A-Za-z_\u00c0-\u1fff\u3040-\ud7ff][\w\u00c0-\u1fff\u3040-\ud7ff]{0,79}/g;
/** Scripts without spaces or case give a word for each character. */
const WORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}/gu;
const MAX_REMEMBERED = 100_000;

const remembered = new Map<string, Identifier>();

/** FNV-1a. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value >>> 0;
}

/** The term of two words that follow one another. */
export function pairOf(first: number, second: number): number {
  return (Math.imul(first, 0x9e3779b1) + second) >>> 0;
}

/** The term for exactly this name, in this letter case. No word has it. */
export function nameTerm(name: string): number {
  return hash(`=${name}`);
}

const folded = (name: string) => name.replaceAll("_", "").toLowerCase();

/** The term that `parse_header` shares with `ParseHeader`. */
export function looseNameTerm(name: string): number {
  return hash(`~${folded(name)}`);
}

export function declaredTerms(name: string): number[] {
  return [nameTerm(name), looseNameTerm(name)];
}

export function spellingsIn(text: string): string[] {
  return text.match(IDENTIFIER) ?? [];
}

export function readIdentifier(spelling: string): Identifier {
  const parts = (spelling.match(WORD) ?? []).map((word) => word.toLowerCase());
  const whole = folded(spelling);
  const words = parts.filter((word) => !/^[a-z]$/.test(word)).map((word) => hash(stemmer(word)));
  return { words, terms: whole === (parts[0] ?? "") ? words : [...words, hash(stemmer(whole))] };
}

export function identifierOf(spelling: string): Identifier {
  const known = remembered.get(spelling);
  if (known) return known;
  const identifier = readIdentifier(spelling);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  // A copy, since a slice would keep the whole file that it came from in memory.
  remembered.set(Buffer.from(spelling).toString(), identifier);
  return identifier;
}

export function termsIn(text: string): number[] {
  const terms: number[] = [];
  // `flatMap` takes several times as long.
  for (const spelling of spellingsIn(text)) for (const term of identifierOf(spelling).terms) terms.push(term);
  return terms;
}
