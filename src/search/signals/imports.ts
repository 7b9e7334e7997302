// The files that the best matches import. One that many files import says little.
import type { CodeIndex } from "../code-index.js";
import type { IndexedFile } from "../indexed-file.js";
import { add, type Signal, scaled } from "./signal.js";

/** `leaders` come best first. */
export function importedSignal(index: CodeIndex, leaders: readonly IndexedFile[]): Signal {
  const { imported, importers } = index.imports();
  const scores = new Float64Array(index.files.length);
  for (const [rank, leader] of leaders.entries()) {
    for (const { id } of imported[leader.id] ?? []) {
      add(scores, id, 1 / (rank + 1) / Math.sqrt(importers[id]?.length ?? 1));
    }
  }
  return {
    files: scaled(index, scores),
    reason: ({ file }) => `imported by ${leaders.find(({ id }) => imported[id]?.includes(file))?.path}`,
  };
}
