// A file's best chunk gets the file's score, and its other chunks a share of it. Only files that could make the list are parsed.
import { unique } from "../core/collections.js";
import type { CodeIndex } from "./code-index.js";
import type { NearPlace } from "./embeddings/vectors.js";
import type { IndexedFile, KnownFile, ParsedFile, Place } from "./indexed-file.js";
import type { Parse } from "./parsing.js";
import { fileScores, ordered, type Signals, signalsFor, WEIGHTS } from "./scores.js";
import { highest } from "./signals/signal.js";

export interface ScoredPlace extends Place {
  score: number;
}

interface Wish {
  limit: number;
  oneEachFile?: boolean;
  within?(file: KnownFile): boolean;
  allows?(place: Place): boolean;
}

export interface Ranking {
  signals: Signals;
  /** The best first. */
  files: IndexedFile[];
  best(wish: Wish): Promise<ScoredPlace[]>;
  /** The same places, the best first. */
  order(places: readonly Place[]): Place[];
  reasonsFor(place: Place): string[];
}

/** What a chunk that barely matches keeps of its file's score. */
const LEAST_SHARE = 0.4;
const FIRST_PARSED = 3;
const MAX_REASONS = 4;
const WORTH_SAYING = 0.4;

const byScore = (a: ScoredPlace, b: ScoredPlace) => b.score - a.score;

/** Its chunks that match; or its first, if the file matches only as a whole. */
function placesIn(file: ParsedFile, fileScore: number, signals: Signals): ScoredPlace[] {
  const parts = signals.map(([, signal]) => signal.chunks?.(file)).filter((part) => part !== undefined);
  const matches = new Float64Array(file.chunks.map((_, at) => parts.reduce((sum, part) => sum + (part[at] ?? 0), 0)));
  const best = highest(matches);
  return file.chunks
    .map((chunk, at) => ({ chunk, share: best > 0 ? (matches[at] ?? 0) / best : Number(at === 0) }))
    .filter(({ share }) => share > 0)
    .map(({ chunk, share }) => ({ file, chunk, score: fileScore * (LEAST_SHARE + (1 - LEAST_SHARE) * share) }))
    .sort(byScore);
}

function reasonsFor(place: Place, signals: Signals): string[] {
  const parts = signals
    .map(([name, signal]) => ({ name, signal, value: signal.files[place.file.id] ?? 0 }))
    .filter(({ signal, value }) => signal.chunks || value > WORTH_SAYING)
    .map(({ name, signal, value }) => ({ signal, part: WEIGHTS[name] * value }))
    // What is said of the chunk itself comes before what is said of its file.
    .sort((a, b) => Number(Boolean(b.signal.chunks)) - Number(Boolean(a.signal.chunks)) || b.part - a.part);
  const reasons = parts.flatMap(({ signal }) => signal.reason(place) ?? []).slice(0, MAX_REASONS);
  return reasons.length > 0 ? reasons : ["its file matches a little"];
}

export function rank(
  { index, parse }: { index: CodeIndex; parse: Parse },
  query: string,
  near: readonly NearPlace[] = [],
): Ranking {
  const signals = signalsFor(index, query, near);
  const scores = fileScores(index, signals);
  const files = ordered(index, scores);
  const scoreOf = ({ id }: KnownFile) => scores[id] ?? 0;
  const placesOf = (file: ParsedFile) => placesIn(file, scoreOf(file), signals);
  return {
    signals,
    files,
    async best({ limit, oneEachFile = false, within = () => true, allows = () => true }) {
      let found: ScoredPlace[] = [];
      const queue = files.filter(within);
      // Each batch may cost a git process, so they grow.
      for (let size = oneEachFile ? limit : FIRST_PARSED; ; size *= 2) {
        const batch = queue.splice(0, size).filter((file) => scoreOf(file) > (found[limit - 1]?.score ?? 0));
        if (batch.length === 0) return found;
        const places = (await parse(batch)).flatMap((file) =>
          placesOf(file)
            .filter(allows)
            .slice(0, oneEachFile ? 1 : limit),
        );
        found = [...found, ...places].sort(byScore).slice(0, limit);
      }
    },
    order(places) {
      const parsed = unique(places.map(({ file }) => file));
      const known = new Map(parsed.flatMap(placesOf).map(({ chunk, score }) => [chunk, score]));
      return places.toSorted((a, b) => (known.get(b.chunk) ?? 0) - (known.get(a.chunk) ?? 0));
    },
    reasonsFor: (place) => reasonsFor(place, signals),
  };
}
