// Reads a question, a task or a bug report into what the signals look for.
import { counted } from "../core/collections.js";
import { identifierOf, pairOf, spellingsIn } from "./terms.js";

export interface QueryTerm {
  term: number;
  /** As it was first written. */
  spelling: string;
  weight: number;
  inTitle: boolean;
}

interface Phrase {
  text: string;
  words: number[];
}

export interface Query {
  /** The heaviest first. */
  terms: QueryTerm[];
  /** Words that follow one another, by their pair term. */
  pairs: Map<number, Phrase>;
  /** Whole identifiers in their own letter case, with their weights. */
  names: Map<string, number>;
  /** Without the hidden comments of a report's template. */
  text: string;
}

/** Words of English and of bug reports. They are rare in code, so they would otherwise look telling. */
const STOP_WORDS = new Set(
  `a about above actual actually after again all also am an and any anything are as at be because been before behavior
  behaviour being believe below between both bug but by can cannot could currently describe description did do does doesn
  don each even example expect expected feature following for from get gets had has have having hello here hi how however
  i if in instead into is isn issue it its just know let like ll look looks make maybe me might more most much my need no
  not now of on once one only or other our out please possible probably problem re really reproduce same see seem seems
  should since so some something steps still such sure than thank thanks that the their them then there these they think
  this those though through to too try tried trying up us use used using ve very want was way we were what when where
  whether which while who why will with without won work works would you your`.split(/\s+/),
);

const MAX_TITLE_CHARACTERS = 200;
const MAX_TERMS = 200;
const MAX_PAIRS = 500;
const TITLE_WEIGHT = 3;
/** A plain word that happens to be a symbol's name says less than `one_written_as_code()`. */
const PLAIN_NAME_WEIGHT = 0.3;

const isStopWord = (spelling: string) => STOP_WORDS.has(spelling.toLowerCase());
const damped = (count = 0) => (count > 0 ? 1 + Math.log(count) : 0);

/** What is in the title counts most, then what is in prose, and least what is only in pasted code and logs. */
function weigher<T>([all, title, prose]: T[][]): (item: T) => number {
  const [inAll, inTitle, inProse] = [counted(all ?? []), new Set(title), counted(prose ?? [])];
  return (item) => damped(inAll.get(item)) + damped(inProse.get(item)) + (inTitle.has(item) ? TITLE_WEIGHT : 0);
}

function pairsIn(text: string): Map<number, Phrase> {
  const pairs = new Map<number, Phrase>();
  for (const line of text.split("\n")) {
    const words = spellingsIn(line).flatMap((spelling) =>
      identifierOf(spelling).words.map((word) => ({ word, spelling })),
    );
    for (const [at, second] of words.entries()) {
      const first = words[at - 1];
      if (!first || pairs.size >= MAX_PAIRS || (isStopWord(first.spelling) && isStopWord(second.spelling))) continue;
      const phrase = first.spelling === second.spelling ? first.spelling : `${first.spelling} ${second.spelling}`;
      pairs.set(pairOf(first.word, second.word), { text: phrase, words: [first.word, second.word] });
    }
  }
  return pairs;
}

function writtenAsCode(text: string, prose: string): (name: string) => boolean {
  const quoted = [...prose.matchAll(/`([^`\n]{1,200})`/g)].flatMap(([, code = ""]) => spellingsIn(code));
  const called = [...text.matchAll(/\b\w+(?=\()|(?<=\.)\w+/g)].map(([name]) => name);
  const marked = new Set([...quoted, ...called]);
  return (name) => marked.has(name) || /_|.[A-Z]/.test(name);
}

export function readQuery(given: string): Query {
  const text = given.replace(/<!--.{0,2000}?-->/gs, " ");
  const linkless = text.replace(/https?:\/\/\S+/g, " ");
  const title = linkless.trim().split("\n", 1)[0]?.slice(0, MAX_TITLE_CHARACTERS) ?? "";
  const prose = linkless.replace(/```.*?```/gs, " ").replace(/^(>>>|\.\.\.| {4}|In \[).*/gm, " ");
  const isCode = writtenAsCode(linkless, prose);
  // A query such as "get all" has nothing else to go by.
  const keepsAll = spellingsIn(linkless).every(isStopWord);
  const spellings = [linkless, title, prose].map((part) =>
    spellingsIn(part).filter((spelling) => keepsAll || !isStopWord(spelling)),
  );
  const [all = []] = spellings;
  const terms = spellings.map((part) => part.flatMap((spelling) => identifierOf(spelling).terms));
  const [weighTerm, weighName, inTitle] = [weigher(terms), weigher(spellings), new Set(terms[1])];
  const spelt = new Map(all.toReversed().flatMap((each) => identifierOf(each).terms.map((term) => [term, each])));
  const names = [...new Set(all)].map(
    (name) => [name, weighName(name) * (isCode(name) ? 1 : PLAIN_NAME_WEIGHT)] as const,
  );
  return {
    terms: [...new Set(terms[0])]
      .map((term) => ({ term, spelling: spelt.get(term) ?? "", weight: weighTerm(term), inTitle: inTitle.has(term) }))
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MAX_TERMS),
    pairs: pairsIn(linkless),
    names: new Map(names.sort((a, b) => b[1] - a[1]).slice(0, MAX_TERMS)),
    text,
  };
}
