// Texts near a given one.
import fc, { type Arbitrary } from "fast-check";
import type { Hints } from "./hints.js";
import { matchesOf } from "./patterns.js";
import { among, weighted } from "./weighted.js";

const PUNCTUATION = [..." \n\t\r\"'\\/.,:;-_+=*&%#?@!~^$|<>()[]{}"];
const AWKWARD = [
  ...["", "0", "00", "1", "-1", "9", "13", "32", "60", "99", "256", "1.5", "1e3", "65536", "99999999999999999999"],
  ...[
    "a",
    "A",
    "x",
    "é",
    "ß",
    "İ",
    "١",
    "中",
    "😀",
    "\0",
    "\u00a0",
    "\ufeff",
    "\r\n",
    "  ",
    "%20",
    "%",
    "..",
    "//",
    "://",
  ],
  ...["null", "true", "NaN", "__proto__", "constructor"],
];
const MOST_PATTERNS = 30;

/** `seen` are the texts that the suite passes. */
export function textVariations(
  { changed, nearby }: Hints,
  seen: readonly string[],
): (text: string) => Arbitrary<string> {
  const matching = (patterns: string[]) =>
    among(patterns.slice(0, MOST_PATTERNS).flatMap((each) => matchesOf(each) ?? []))?.chain((matches) => matches);
  const [newMatch, nearMatch] = [matching(changed.patterns), matching(nearby.patterns)];
  const constant = weighted(
    [6, among(changed.texts)],
    [2, among(changed.names)],
    [3, among(nearby.texts)],
    [1, among(changed.numbers.map(String))],
    [3, among(AWKWARD)],
  );
  const piece = weighted(
    [8, constant],
    [5, among(PUNCTUATION)],
    [2, newMatch],
    [1, nearMatch],
    [1, among(seen)],
    [1, fc.string({ maxLength: 3 })],
    [1, fc.tuple(constant, among(PUNCTUATION) ?? constant).map((pair) => pair.join(""))],
  );

  return (text) => {
    // Edits fall between words, numbers and signs more often than inside them.
    const tokens = text.match(/[a-z]+|\d+|./gisu) ?? [];
    const edited = (units: string[]) =>
      fc
        .tuple(fc.nat(units.length), fc.constantFrom(0, 0, 1, 1, 2), weighted([4, piece], [1, fc.constant("")]))
        .map(([at, cut, added]) => units.toSpliced(at, cut, added).join(""));
    const reworded = (change: (token: string) => string) =>
      fc.nat(tokens.length).map((at) => tokens.map((each, index) => (index === at ? change(each) : each)).join(""));
    return weighted(
      [8, edited(tokens)],
      [2, edited([...text])],
      [2, piece.map((added) => added + text)],
      [3, piece.map((added) => text + added)],
      [3, constant],
      [4, newMatch],
      [1, nearMatch],
      [1, fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""))],
      [
        1,
        fc
          .tuple(fc.nat(tokens.length), fc.boolean())
          .map(([at, head]) => (head ? tokens.slice(0, at) : tokens.slice(at)).join("")),
      ],
      [1, reworded((token) => token + token)],
      [1, reworded((token) => token.toUpperCase())],
      [1, among([text.toUpperCase(), text.toLowerCase(), text + text, ""])],
    );
  };
}
