// A file's score is a weighted sum of signals.
import type { CodeIndex } from "./code-index.js";
import type { NearPlace } from "./embeddings/vectors.js";
import type { IndexedFile } from "./indexed-file.js";
import { matchesOf } from "./matches.js";
import { readQuery } from "./query.js";
import type { FileRole } from "./roles.js";
import { historySignal, messageSignal } from "./signals/commits.js";
import { meaningSignal } from "./signals/meaning.js";
import { nameSignals } from "./signals/names.js";
import { changedWithSignal, namedBySignal } from "./signals/neighbours.js";
import { mentionSignal, moduleSignal, pathSignal, tracebackSignal } from "./signals/paths.js";
import { phraseSignal } from "./signals/phrases.js";
import type { Signal } from "./signals/signal.js";
import { fileSignal, sectionSignal, titleSignal } from "./signals/words.js";

/** As bench/search-weights.js fits them on fix commits; but `meaning` and `traceback`, which those lack, are guesses. */
export const WEIGHTS = {
  sections: 2.3,
  file: 1.6,
  title: 0.5,
  phrases: 1.2,
  definitions: 0.9,
  uses: 0.6,
  path: 1.3,
  mention: 1.2,
  module: 0.7,
  traceback: 0.5,
  history: 0.9,
  messages: 1,
  meaning: 1,
  named: 0.6,
  tests: 0.8,
};

type SignalName = keyof typeof WEIGHTS;
export type Signals = [SignalName, Signal][];

/** A test or a manual repeats the words of the code that it is about, and is less often what is wanted. */
export const ROLE_WEIGHTS: Record<FileRole, number> = { source: 1, aside: 0.55, test: 0.45, text: 0.4 };
const LEADERS = 5;
/** How many of the best source files may gain by being named in a leader. */
const CANDIDATES = 60;

export function fileScores({ files }: CodeIndex, signals: Signals): Float64Array {
  const sums = new Float64Array(files.length);
  for (const [name, { files: values }] of signals) {
    const weight = WEIGHTS[name];
    for (let id = 0; id < sums.length; id++) sums[id] = (sums[id] ?? 0) + weight * (values[id] ?? 0);
  }
  files.forEach(({ role }, id) => {
    sums[id] = (sums[id] ?? 0) * ROLE_WEIGHTS[role];
  });
  return sums;
}

/** The files that have a score, the best first. */
export function ordered({ files }: CodeIndex, scores: Float64Array): IndexedFile[] {
  return files.filter(({ id }) => (scores[id] ?? 0) > 0).sort((a, b) => (scores[b.id] ?? 0) - (scores[a.id] ?? 0));
}

export function signalsFor(index: CodeIndex, text: string, near: readonly NearPlace[]): Signals {
  const query = readQuery(text);
  const matches = matchesOf(index, query);
  const { definitions, uses } = nameSignals(index, query, matches);
  const direct: Signals = [
    ["sections", sectionSignal(index, matches)],
    ["file", fileSignal(index, matches)],
    ["title", titleSignal(index, matches)],
    ["phrases", phraseSignal(index, query, matches)],
    ["definitions", definitions],
    ["uses", uses],
    ["path", pathSignal(index, query)],
    ["mention", mentionSignal(index, query)],
    ["module", moduleSignal(index, query)],
    ["traceback", tracebackSignal(index, query)],
    ["history", historySignal(index, query)],
    ["messages", messageSignal(index, query)],
    ["meaning", meaningSignal(index, near)],
  ];
  const leading = ordered(index, fileScores(index, direct));
  const best = (role: FileRole, count: number) => leading.filter((file) => file.role === role).slice(0, count);
  return [
    ...direct,
    ["named", namedBySignal(index, best("source", LEADERS), best("source", CANDIDATES))],
    ["tests", changedWithSignal(index, best("test", LEADERS))],
  ];
}
