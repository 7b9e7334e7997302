// Texts that match a regular expression of the patch's. The whole of it is never run on the host, where it could hang.
import fc, { type Arbitrary } from "fast-check";

const LONGEST_PATTERN = 1500;
const LONGEST_MATCH = 5000;
const ALPHABET = [..."abzABZ019 \n_-.,:/@%+=&?#é中"];
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|./gs;
const ASSERTION = /\(\?<?[=!](?:\\.|[^()\\]|\([^()]*\))*\)|\\[bB1-9]|(\\.)/gs;

/** About how long a match can get. Repeats multiply when they nest. */
function lengthOf(tokens: readonly string[]): number {
  const outer: number[] = [];
  let [total, last] = [0, 0];
  for (const token of tokens) {
    if (token === "(") {
      outer.push(total);
      [total, last] = [0, 0];
    } else if (token === ")") [total, last] = [total + (outer.pop() ?? 0), total];
    else if (/^([*+]|\{\d.*)$/.test(token)) total += last * (Number.parseInt(token.slice(1), 10) || 2);
    else [total, last] = [total + 1, 1];
  }
  return total;
}

/** fast-check would try for ever to find a character outside a class that holds all of its own. */
function listed(negatedClass: string): string {
  const members = ALPHABET.filter((each) => new RegExp(negatedClass).test(each));
  return `(?:${members.map((each) => (/[.+?]/.test(each) ? `\\${each}` : each)).join("|")})`;
}

/** Undefined for a pattern that fast-check cannot read. It has no assertions, so they are taken out. */
export function matchesOf(pattern: string): Arbitrary<string> | undefined {
  if (pattern.length > LONGEST_PATTERN) return undefined;
  const tokens = pattern.replace(ASSERTION, "$1").match(TOKEN) ?? [];
  if (!(lengthOf(tokens) <= LONGEST_MATCH)) return undefined;
  try {
    const plain = tokens.map((token) => (token.startsWith("[^") ? listed(token) : token)).join("");
    const matches = fc.stringMatching(new RegExp(`^(?:${plain})$`), { size: "xsmall" });
    fc.sample(matches, { numRuns: 1, seed: 0 });
    return matches;
  } catch {
    return undefined;
  }
}
