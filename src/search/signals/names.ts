// The files that declare the query's names, and those that use them.
import { type Chunk, ownName } from "../chunks.js";
import type { CodeIndex } from "../code-index.js";
import type { IndexedFile, ParsedFile } from "../indexed-file.js";
import type { Match } from "../matches.js";
import { eachPosting, holds } from "../postings.js";
import type { Query } from "../query.js";
import { identifierOf, looseNameTerm, nameTerm } from "../terms.js";
import { add, countSource, highest, raise, type Signal, scaled } from "./signal.js";

/** Whoever searches for a name alone wants its definition, ahead of every use. */
const LOOK_UP_FACTOR = 16;
const LOOK_UP = /^`?\w+((\.|::|#)\w+)*(\(\))?`?$/;
/** A plain word of less weight is hardly meant as a name. */
const LEAST_NAME_WEIGHT = 1.9;

/** The more source files share it, the less each gets. */
const shareOf = (worth: number, files: readonly IndexedFile[]) => worth / Math.sqrt(Math.max(1, countSource(files)));

/** A name of the query that some file declares. */
interface Declared {
  name: string;
  term: number;
  worth: number;
}

function definedIn({ chunks, postings }: ParsedFile, declared: readonly Declared[]): Map<Chunk, Declared> {
  const found = new Map<Chunk, Declared>();
  for (const each of declared) {
    eachPosting(postings, each.term, (at) => {
      const chunk = chunks[at];
      if (!chunk || found.has(chunk)) return;
      // Of all the methods called `save`, that of a class which is named too. A constructor only repeats that name.
      const owner = chunk.name.split(".").at(-2) ?? "";
      const ofOwner = owner === each.name ? undefined : declared.find(({ name }) => name === owner);
      found.set(chunk, { ...each, worth: each.worth + (ofOwner ? each.worth + ofOwner.worth : 0) });
    });
  }
  return found;
}

export function nameSignals(index: CodeIndex, query: Query, matches: readonly Match[]) {
  const byTerm = new Map(matches.map((match) => [match.term, match]));
  const [definitions, uses] = [new Float64Array(index.files.length), new Float64Array(index.files.length)];
  const isLookUp = LOOK_UP.test(query.text.trim());
  const declared: Declared[] = [];
  for (const [name, weight] of query.names) {
    const { words, terms } = identifierOf(name);
    const match = byTerm.get(terms.at(-1) ?? 0);
    const worth = weight * (match?.amongFiles ?? 0.01);
    const holders = match?.holders ?? (isLookUp ? index.files : []);
    const declaring = (term: number) => holders.filter(({ postings }) => holds(postings, term));
    const exact = declaring(nameTerm(name));
    // A name of several words is known in another spelling, if nothing has this one.
    const isLoose = words.length > 1 && exact.length === 0;
    const definers = isLoose ? declaring(looseNameTerm(name)) : exact;
    const ofDefinition = shareOf(worth, definers);
    if (definers.length > 0)
      declared.push({ name, term: (isLoose ? looseNameTerm : nameTerm)(name), worth: ofDefinition });
    // `Cart.total` is looked up in a file that has both.
    for (const { id } of definers) (isLookUp ? add : raise)(definitions, id, ofDefinition);
    if (!match || (words.length < 2 && (definers.length === 0 || weight < LEAST_NAME_WEIGHT))) continue;
    const ofUse = shareOf(worth, match.holders);
    for (const { id } of match.holders) add(uses, id, ofUse);
  }
  const factor = isLookUp ? LOOK_UP_FACTOR : 1;
  const unit = highest(definitions) || 1;
  return {
    definitions: {
      files: scaled(index, definitions).map((score) => factor * score),
      chunks(file) {
        const found = definedIn(file, declared);
        return file.chunks.map((chunk) => factor * Math.sqrt((found.get(chunk)?.worth ?? 0) / unit));
      },
      reason({ file, chunk }) {
        const found = definedIn(file, declared).get(chunk);
        return found && `defines ${ownName(chunk) || found.name}`;
      },
    },
    uses: { files: scaled(index, uses), reason: () => undefined },
  } satisfies Record<string, Signal>;
}
