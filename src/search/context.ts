// Chooses the code that a model is shown, most needed first.
import { unique } from "../core/collections.js";
import { type CodeIndex, type Place, placesWith } from "./code-index.js";
import { ownName } from "./digest.js";
import type { Ranking } from "./rank.js";
import { framesIn, testsNamedIn } from "./references.js";
import { identifierOf, nameTerm } from "./terms.js";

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

/** The frames from the innermost out, the failing tests, then what they import: first the symbols that they use. */
function ofFailure(index: CodeIndex, failure: string, ranking: Ranking): Place[] {
  const frames = framesIn(index, failure).slice(0, MAX_FRAMES);
  const named = testsNamedIn(index, failure).slice(0, MAX_FAILING_TESTS);
  const tests = [...named, ...frames].filter(({ file }) => file.role === "test");
  const imported = unique(tests.flatMap(({ file }) => index.imports().imported[file.id] ?? []))
    .filter(({ role }) => role !== "test")
    .flatMap((file) => file.chunks.filter(({ name }) => name !== "").map((chunk) => ({ file, chunk })));
  const isUsed = (place: Place) =>
    tests.some((test) => placesWith([test.file], termOf(place) ?? 0).some(({ chunk }) => chunk === test.chunk));
  const tested = unique([...ranking.order(imported.filter(isUsed)), ...ranking.order(imported)]);
  return [...frames, ...named, ...tested.slice(0, MAX_IMPORTS)];
}

/** A name that several files define is followed only along imports. */
function usesOf(index: CodeIndex, { file, chunk }: Place, ranking: Ranking): Candidate[] {
  const name = ownName(chunk);
  const term = termOf({ file, chunk });
  if (term === undefined) return [];
  const isUnique = placesWith(index.files, nameTerm(name)).every((definition) => definition.file === file);
  const reach = isUnique ? index.files : [file, ...(index.imports().importers[file.id] ?? [])];
  const uses = ranking.order(placesWith(reach, term).filter((use) => use.chunk !== chunk));
  const inSymbols = uses.filter((use) => use.chunk.name !== "");
  const callers = inSymbols.filter((use) => use.file.role === "source");
  // Lines outside symbols are mostly imports, but JavaScript's tests are such lines too.
  const tests = unique([...inSymbols, ...uses]).filter((use) => use.file.role === "test");
  return [...callers.slice(0, USES), ...tests.slice(0, USES)].map((use) => ({ ...use, mustHold: name }));
}

/** A patch often needs a new import. */
function headOf({ file }: Place): Place[] {
  const chunk = file.chunks.find(({ kind }) => kind === "code");
  return chunk ? [{ file, chunk }] : [];
}

export function chooseContext(index: CodeIndex, ranking: Ranking, limit: number, failure = ""): Candidate[] {
  const found = ranking.best({ limit });
  const leads = found.slice(0, LEADS);
  const chosen = [
    ...(failure ? ofFailure(index, failure, ranking) : []),
    ...found,
    ...leads.flatMap((place) => usesOf(index, place, ranking)),
    ...leads.flatMap(headOf),
  ];
  if (chosen.length > 0) return chosen;
  // A task that shares no word with the code still needs some to start from.
  const source = index.source.slice(0, limit);
  return source.flatMap((file) => file.chunks.map((chunk) => ({ file, chunk })));
}
