import { once, together } from "../core/collections.js";
import { isRegular } from "../git/trees.js";
import { languageOf } from "../syntax/parse.js";
import type { Chunk, Digest } from "./digest.js";
import { gatherDigests, type Indexing, type Wanted, wanted } from "./digests.js";
import { type History, historyOf } from "./history.js";
import { endsOf, type ImportGraph, importGraph, moduleOf } from "./import-graph.js";
import type { IndexedFile } from "./indexed-file.js";
import { eachPosting } from "./postings.js";
import { roleOf, whyLeftOut } from "./roles.js";
import { termsIn } from "./terms.js";

export interface Place {
  file: IndexedFile;
  chunk: Chunk;
}

/** One tree and the history behind it, ready to be searched. It never changes, and needs no git to rank. */
export interface CodeIndex {
  files: IndexedFile[];
  /** The files whose role is `source`, and how many terms and chunks they hold. */
  source: IndexedFile[];
  sourceLength: number;
  sourceChunks: number;
  byPathTerm(): Map<number, IndexedFile[]>;
  /** Files by every end of their paths, and code by every end of its modules' names. */
  byPathEnd(): Map<string, IndexedFile[]>;
  byModuleEnd(): Map<string, IndexedFile[]>;
  imports(): ImportGraph;
  history: History;
  digests: Map<string, Digest>;
  /** How many blobs had to be read to build it. */
  parsed: number;
  skipped: Record<string, number>;
}

function tableBy<K>(files: readonly IndexedFile[], keysOf: (path: string) => K[]): Map<K, IndexedFile[]> {
  const table = new Map<K, IndexedFile[]>();
  for (const file of files) {
    for (const key of new Set(keysOf(file.path))) {
      const sharing = table.get(key);
      if (sharing) sharing.push(file);
      else table.set(key, [file]);
    }
  }
  return table;
}

function tablesOf(files: readonly IndexedFile[]) {
  const source = files.filter(({ role }) => role === "source");
  const modules = files.filter(({ path }) => languageOf(path) && !path.endsWith("_test.go"));
  // With a slash in front, a whole path has an end that no other path shares.
  const byModuleEnd = once(() => tableBy(modules, (path) => endsOf(`/${moduleOf(path)}`)));
  return {
    source,
    sourceLength: source.reduce((sum, { length }) => sum + length, 0),
    sourceChunks: source.reduce((sum, { chunks }) => sum + chunks.length, 0),
    byPathTerm: once(() => tableBy(files, (path) => termsIn(path.replace(/(?<=[^/])\.\w+$/, "")))),
    byPathEnd: once(() => tableBy(files, (path) => endsOf(`/${path}`))),
    byModuleEnd,
    imports: once(() => importGraph(files, byModuleEnd())),
  };
}

/** The chunks of these files that hold a term. */
export function placesWith(files: readonly IndexedFile[], term: number): Place[] {
  const places: Place[] = [];
  for (const file of files) {
    eachPosting(file.postings, term, (at) => {
      const chunk = file.chunks[at];
      if (chunk) places.push({ file, chunk });
    });
  }
  return places;
}

/** `head` is the commit whose history counts. `earlier` is any other index: what it shares is not loaded again. */
export async function buildIndex(
  indexing: Indexing,
  { tree, head }: { tree: string; head?: string },
  earlier?: CodeIndex,
): Promise<CodeIndex> {
  const skipped: Record<string, number> = {};
  const skip = (cause: string) => {
    skipped[cause] = (skipped[cause] ?? 0) + 1;
  };
  const blobs = new Map<string, Wanted>();
  for (const [path, entry] of await indexing.trees.list(tree)) {
    const cause = isRegular(entry) ? whyLeftOut(path) : "link";
    if (cause) skip(cause);
    else blobs.set(path, wanted(entry.oid, languageOf(path)));
  }
  const [{ digests, parsed }, history] = await together([
    gatherDigests(indexing, [...blobs.values()], earlier?.digests),
    historyOf(indexing, head, earlier?.history),
  ]);

  const files: IndexedFile[] = [];
  for (const [path, { key, oid }] of blobs) {
    const digest = digests.get(key);
    if (digest?.skipped) skip(digest.skipped);
    if (!digest || digest.chunks.length === 0) continue;
    const length = digest.chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    files.push({ ...digest, id: files.length, path, oid, role: roleOf(path), length });
  }
  return { files, ...tablesOf(files), history, digests, parsed, skipped };
}
