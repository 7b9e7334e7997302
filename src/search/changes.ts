// Joins an index's commits to its files.
import type { CodeIndex } from "./code-index.js";
import type { IndexedFile } from "./indexed-file.js";
import { filesCalled } from "./references.js";

export interface Changes {
  /** By commit: the files that it touched, and one over the number of source files among them. */
  touched: IndexedFile[][];
  shares: number[];
  /** By file ID: the commits that touched it. */
  commitsOf: number[][];
}

const changesByIndex = new WeakMap<CodeIndex, Changes>();

/** A file that has since moved is known by the end of its path, if no other shares it. */
function join(index: CodeIndex): Changes {
  const meant = new Map<string, IndexedFile[]>();
  const changes: Changes = { touched: [], shares: [], commitsOf: index.files.map(() => []) };
  for (const [at, { paths }] of index.history.commits.entries()) {
    const touched: IndexedFile[] = [];
    for (const path of paths) {
      const files = meant.get(path) ?? filesCalled(index, path);
      meant.set(path, files);
      const [file] = files;
      if (!file || files.length > 1 || touched.includes(file)) continue;
      touched.push(file);
      changes.commitsOf[file.id]?.push(at);
    }
    changes.touched.push(touched);
    changes.shares.push(1 / Math.max(1, touched.filter(({ role }) => role === "source").length));
  }
  return changes;
}

export function changesOf(index: CodeIndex): Changes {
  const changes = changesByIndex.get(index) ?? join(index);
  changesByIndex.set(index, changes);
  return changes;
}
