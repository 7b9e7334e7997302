// The neighbours of the best matches in the import graph. A file that many import says little of any one of them.
import type { CodeIndex, IndexedFile } from "../code-index.js";
import { add, type Signal, scaled } from "./signal.js";

/** The files that `leaders` import. They come best first. */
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

/** The files that import `leaders`. */
export function importerSignal(index: CodeIndex, leaders: readonly IndexedFile[]): Signal {
  const { importers } = index.imports();
  const scores = new Float64Array(index.files.length);
  for (const [rank, leader] of leaders.entries()) {
    const users = importers[leader.id] ?? [];
    for (const { id } of users) add(scores, id, 1 / (rank + 1) / Math.sqrt(users.length));
  }
  return {
    files: scaled(index, scores),
    reason: ({ file }) => `imports ${leaders.find(({ id }) => importers[id]?.includes(file))?.path}`,
  };
}
