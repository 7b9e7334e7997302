// A file's score is a weighted sum of signals. Its best chunk gets that score, and its other chunks a share of it.
import type { CodeIndex, Place } from "./code-index.js";
import type { NearPlace } from "./embeddings/vectors.js";
import type { IndexedFile } from "./indexed-file.js";
import { readQuery } from "./query.js";
import type { FileRole } from "./roles.js";
import { historySignal } from "./signals/commits.js";
import { definitionSignal } from "./signals/definitions.js";
import { importedSignal } from "./signals/imports.js";
import { meaningSignal } from "./signals/meaning.js";
import { mentionSignal, pathSignal, tracebackSignal } from "./signals/paths.js";
import { phraseSignal } from "./signals/phrases.js";
import { highest, type Signal } from "./signals/signal.js";
import { wordSignals } from "./signals/words.js";

/** Fitted on tasks from the tuning half of bench/localisation.js, and rounded; but for `meaning`, which is a guess. */
export const WEIGHTS = {
  words: 1.4,
  title: 2.4,
  phrases: 1.3,
  definitions: 0.9,
  path: 1.2,
  mention: 1.9,
  traceback: 0.8,
  history: 2.5,
  meaning: 1,
  imported: 1.1,
};

type SignalName = keyof typeof WEIGHTS;
type Signals = [SignalName, Signal][];

export interface ScoredPlace extends Place {
  score: number;
}

export interface Ranking {
  signals: Signals;
  best(wanted: { limit: number; oneEachFile?: boolean; allows?(place: Place): boolean }): ScoredPlace[];
  /** The same places, the best first. */
  order(places: readonly Place[]): Place[];
  reasonsFor(place: Place): string[];
}

/** A test or a manual repeats the words of the code that it is about, and is less often what is wanted. */
const ROLE_WEIGHTS: Record<FileRole, number> = { source: 1, aside: 0.55, test: 0.5, text: 0.45 };
const SIGNAL_NAMES = Object.keys(WEIGHTS) as SignalName[];
const LEADERS = 5;
/** What a chunk that barely matches keeps of its file's score. */
const LEAST_SHARE = 0.4;
const MAX_REASONS = 4;
const WORTH_SAYING = 0.4;

/** `signalOf` gives what a signal makes of the file. */
export function scoreOf(role: FileRole, signalOf: (name: SignalName) => number, weights = WEIGHTS): number {
  return ROLE_WEIGHTS[role] * SIGNAL_NAMES.reduce((sum, name) => sum + weights[name] * signalOf(name), 0);
}

function fileScores(files: readonly IndexedFile[], signals: Signals): number[] {
  const byName = new Map(signals);
  return files.map(({ id, role }) => scoreOf(role, (name) => byName.get(name)?.files[id] ?? 0));
}

function ordered(files: readonly IndexedFile[], scores: readonly number[]): IndexedFile[] {
  return files.filter(({ id }) => (scores[id] ?? 0) > 0).sort((a, b) => (scores[b.id] ?? 0) - (scores[a.id] ?? 0));
}

function signalsFor(index: CodeIndex, text: string, near: readonly NearPlace[]): Signals {
  const query = readQuery(text);
  const { words, title, rarities } = wordSignals(index, query);
  const direct: Signals = [
    ["words", words],
    ["title", title],
    ["phrases", phraseSignal(index, query)],
    ["definitions", definitionSignal(index, query, rarities)],
    ["path", pathSignal(index, query)],
    ["mention", mentionSignal(index, query)],
    ["traceback", tracebackSignal(index, query)],
    ["history", historySignal(index, query)],
    ["meaning", meaningSignal(index, near)],
  ];
  const leading = ordered(index.files, fileScores(index.files, direct));
  const leaders = leading.filter(({ role }) => role === "source").slice(0, LEADERS);
  return [...direct, ["imported", importedSignal(index, leaders)]];
}

/** Its chunks that match; or its first, if the file matches only as a whole. */
function placesIn(file: IndexedFile, fileScore: number, signals: Signals): ScoredPlace[] {
  const matches = file.chunks.map((chunk, at) =>
    signals.reduce((sum, [, signal]) => sum + (signal.chunk?.({ file, chunk }, at) ?? 0), 0),
  );
  const best = highest(matches);
  return file.chunks
    .map((chunk, at) => ({ file, chunk, share: best > 0 ? (matches[at] ?? 0) / best : Number(at === 0) }))
    .filter(({ share }) => share > 0)
    .map(({ share, ...place }) => ({ ...place, score: fileScore * (LEAST_SHARE + (1 - LEAST_SHARE) * share) }))
    .sort(byScore);
}

const byScore = (a: ScoredPlace, b: ScoredPlace) => b.score - a.score;

export function rank(index: CodeIndex, query: string, near: readonly NearPlace[] = []): Ranking {
  const signals = signalsFor(index, query, near);
  const scores = fileScores(index.files, signals);
  const placesOf = (file: IndexedFile) => placesIn(file, scores[file.id] ?? 0, signals);
  return {
    signals,
    best({ limit, oneEachFile = false, allows = () => true }) {
      let found: ScoredPlace[] = [];
      for (const file of ordered(index.files, scores)) {
        if ((found[limit - 1]?.score ?? 0) >= (scores[file.id] ?? 0)) break;
        if (!file.chunks.some((chunk) => allows({ file, chunk }))) continue;
        const places = placesOf(file).filter(allows);
        found = [...found, ...places.slice(0, oneEachFile ? 1 : limit)].sort(byScore).slice(0, limit);
      }
      return found;
    },
    order(places) {
      const files = [...new Set(places.map(({ file }) => file))];
      const known = new Map(files.flatMap(placesOf).map(({ chunk, score }) => [chunk, score]));
      return places.toSorted((a, b) => (known.get(b.chunk) ?? 0) - (known.get(a.chunk) ?? 0));
    },
    reasonsFor(place) {
      const parts = signals
        .map(([name, signal]) => ({ name, signal, value: signal.files[place.file.id] ?? 0 }))
        .filter(({ signal, value }) => value > (signal.chunk ? 0 : WORTH_SAYING))
        .map(({ name, signal, value }) => ({ signal, part: WEIGHTS[name] * value }))
        // What is said of the chunk itself comes before what is said of its file.
        .sort((a, b) => Number(Boolean(b.signal.chunk)) - Number(Boolean(a.signal.chunk)) || b.part - a.part);
      const reasons = parts.flatMap(({ signal }) => signal.reason(place) ?? []).slice(0, MAX_REASONS);
      return reasons.length > 0 ? reasons : ["its file matches a little"];
    },
  };
}
