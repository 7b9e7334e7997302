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

/** The frames from the innermost out, the failing tests, then the best of what those tests import. */
function ofFailure(index: CodeIndex, failure: string, ranking: Ranking): Place[] {
  const frames = framesIn(index, failure).slice(0, MAX_FRAMES);
  const tests = testsNamedIn(index, failure).slice(0, MAX_FAILING_TESTS);
  const testFiles = new Set([...tests, ...frames].map(({ file }) => file).filter(({ role }) => role === "test"));
  const imported = new Set([...testFiles].flatMap((file) => index.imports().imported[file.id] ?? []));
  const tested = ranking.best({ limit: MAX_IMPORTS, allows: ({ file }) => imported.has(file) && file.role !== "test" });
  return [...frames, ...tests, ...tested];
}

/** A name that several files define is followed only along imports. */
function usesOf(index: CodeIndex, { file, chunk }: Place, ranking: Ranking): Candidate[] {
  const name = ownName(chunk);
  const term = identifierOf(name).terms.at(-1);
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
