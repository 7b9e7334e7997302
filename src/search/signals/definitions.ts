// Symbols whose names the query holds.
import { groupBy } from "../../core/collections.js";
import { type CodeIndex, placesWith } from "../code-index.js";
import { type Chunk, ownName } from "../digest.js";
import type { Query } from "../query.js";
import { identifierOf, nameTerm } from "../terms.js";
import { add, countSource, highest, type Signal, scaled, scaledChunks } from "./signal.js";

/** Whoever searches for a name alone wants its definition, ahead of every use. */
const LOOK_UP_FACTOR = 8;

export function definitionSignal(index: CodeIndex, query: Query, rarities: ReadonlyMap<number, number>): Signal {
  const fileScores = new Float64Array(index.files.length);
  const chunkScores = new Map<Chunk, number>();
  for (const [name, weight] of query.names) {
    const byFile = groupBy(placesWith(index.files, nameTerm(name)), ({ file }) => file);
    const rivals = Math.max(1, countSource([...byFile.keys()]));
    const worth = (weight * (rarities.get(identifierOf(name).terms.at(-1) ?? 0) ?? 0.01)) / Math.sqrt(rivals);
    for (const [file, places] of byFile) {
      // Of all the methods called `save`, that of a class which is named too.
      const worthOf = (chunk: Chunk) => (query.names.has(chunk.name.split(".").at(-2) ?? "") ? 2 * worth : worth);
      for (const { chunk } of places) chunkScores.set(chunk, worthOf(chunk));
      add(fileScores, file.id, highest(places.map(({ chunk }) => worthOf(chunk))));
    }
  }
  const isLookUp = /^`?\w+((\.|::|#)\w+)*(\(\))?`?$/.test(query.text.trim());
  const chunk = scaledChunks(chunkScores);
  return {
    files: scaled(index, fileScores).map((score) => (isLookUp ? LOOK_UP_FACTOR * score : score)),
    chunk: (place) => Math.sqrt(chunk(place)),
    reason: (place) => (chunkScores.has(place.chunk) ? `defines ${ownName(place.chunk)}` : undefined),
  };
}
