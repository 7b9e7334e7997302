// Chooses the code that a model is shown, most needed first.
import { unique } from "../core/collections.js";
import { type Chunk, chunkAt, ownName } from "./chunks.js";
import type { CodeIndex } from "./code-index.js";
import { importedBy } from "./import-graph.js";
import type { ParsedFile, Place } from "./indexed-file.js";
import { type Parse, placesWith } from "./parsing.js";
import { holds } from "./postings.js";
import type { Ranking } from "./rank.js";
import { framesIn, testsNamedIn } from "./references.js";
import { identifierOf, nameTerm } from "./terms.js";

interface Choosing {
  index: CodeIndex;
  parse: Parse;
  ranking: Ranking;
}

/** A place, and a name that its text must hold for it to be worth showing. */
export interface Candidate extends Place {
  mustHold?: string;
}

const MAX_FRAMES = 8;
const MAX_FAILING_TESTS = 3;
const MAX_IMPORTS = 3;
/** How many of the best results bring their callers and tests, and how many of each. */
const LEADS = 3;
const USES = 2;

const termOf = ({ chunk }: Place) => identifierOf(ownName(chunk)).terms.at(-1);

const placeOf = (file?: ParsedFile, chunk?: Chunk): Place[] => (file && chunk ? [{ file, chunk }] : []);

/** A test that is no symbol stands as its file's start. */
async function placesNamedIn({ index, parse }: Choosing, failure: string) {
  const [frames, tests] = [framesIn(index, failure), testsNamedIn(index, failure).slice(0, MAX_FAILING_TESTS)];
  const parsed = new Map((await parse([...frames, ...tests].map(({ file }) => file))).map((file) => [file.id, file]));
  const framed = frames.flatMap(({ file: { id }, line }) => {
    const file = parsed.get(id);
    return placeOf(file, file && chunkAt(file, line));
  });
  return {
    frames: [...new Map(framed.map((place) => [place.chunk, place])).values()].slice(0, MAX_FRAMES),
    named: tests.flatMap(({ file: { id }, name }) => {
      const file = parsed.get(id);
      return placeOf(file, file?.chunks.findLast((each) => ownName(each) === name) ?? file?.chunks[0]);
    }),
  };
}

/** The frames from the innermost out, the failing tests, then what they import: first the symbols that they use. */
async function ofFailure(choosing: Choosing, failure: string): Promise<Place[]> {
  const { index, parse, ranking } = choosing;
  const { frames, named } = await placesNamedIn(choosing, failure);
  const tests = [...named, ...frames].filter(({ file }) => file.role === "test");
  const files = unique(tests.flatMap(({ file }) => importedBy(file, index.byModuleEnd())));
  const imported = (await parse(files.filter(({ role }) => role !== "test"))).flatMap((file) =>
    file.chunks.filter(({ name }) => name !== "").map((chunk) => ({ file, chunk })),
  );
  const isUsed = (place: Place) =>
    tests.some((test) => placesWith([test.file], termOf(place) ?? 0).some(({ chunk }) => chunk === test.chunk));
  const tested = unique([...ranking.order(imported.filter(isUsed)), ...ranking.order(imported)]);
  return [...frames, ...named, ...tested.slice(0, MAX_IMPORTS)];
}

/** A name that several files define is followed only along imports. */
async function usesOf({ index, parse, ranking }: Choosing, { file, chunk }: Place): Promise<Candidate[]> {
  const name = ownName(chunk);
  const term = termOf({ file, chunk });
  if (term === undefined) return [];
  const holders = await parse(index.files.filter(({ role, postings }) => role !== "text" && holds(postings, term)));
  const isUnique = placesWith(holders, nameTerm(name)).every((definition) => definition.file.id === file.id);
  const seesIt = (user: ParsedFile) =>
    [user, ...importedBy(user, index.byModuleEnd())].some(({ id }) => id === file.id);
  const reach = isUnique ? holders : holders.filter(seesIt);
  const uses = ranking.order(placesWith(reach, term).filter((use) => use.chunk !== chunk));
  const inSymbols = uses.filter((use) => use.chunk.name !== "");
  const callers = inSymbols.filter((use) => use.file.role === "source");
  // Lines outside symbols are mostly imports, but JavaScript's tests are such lines too.
  const tests = unique([...inSymbols, ...uses]).filter((use) => use.file.role === "test");
  return [...callers.slice(0, USES), ...tests.slice(0, USES)].map((use) => ({ ...use, mustHold: name }));
}

/** A patch often needs a new import. */
function headOf({ file }: Place): Place[] {
  return placeOf(
    file,
    file.chunks.find(({ kind }) => kind === "code"),
  );
}

export async function chooseContext(choosing: Choosing, limit: number, failure = ""): Promise<Candidate[]> {
  const found = await choosing.ranking.best({ limit });
  const leads = found.slice(0, LEADS);
  const chosen: Candidate[] = [...(await ofFailure(choosing, failure)), ...found];
  for (const place of leads) chosen.push(...(await usesOf(choosing, place)));
  if (chosen.length > 0) return [...chosen, ...leads.flatMap(headOf)];
  // A task that shares no word with the code still needs some to start from.
  const source = await choosing.parse(choosing.index.source.slice(0, limit));
  return source.flatMap((file) => file.chunks.map((chunk) => ({ file, chunk })));
}
