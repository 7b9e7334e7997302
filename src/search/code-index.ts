import { once, together } from "../core/collections.js";
import { isRegular } from "../git/trees.js";
import { languageOf } from "../syntax/parse.js";
import type { Chunking } from "./chunks.js";
import type { Digest } from "./digest.js";
import { gather, type Indexing, type Wanted, wanted } from "./gather.js";
import { type History, historyOf } from "./history.js";
import { endsOf, moduleOf } from "./import-graph.js";
import type { IndexedFile } from "./indexed-file.js";
import { holds } from "./postings.js";
import { roleOf, whyLeftOut } from "./roles.js";
import { termsIn } from "./terms.js";

/** One tree and the history behind it. Its files are ranked without git and without a parser. */
export interface CodeIndex {
  files: IndexedFile[];
  sections: number;
  /** The files whose role is `source`, and how many terms and sections they hold. */
  source: IndexedFile[];
  sourceLength: number;
  sourceSections: number;
  /** How many of them hold a term. */
  sourceHolders(term: number): number;
  byPathTerm(): Map<number, IndexedFile[]>;
  /** Files by every end of their paths, and code by every end of its modules' names. */
  byPathEnd(): Map<string, IndexedFile[]>;
  byModuleEnd(): Map<string, IndexedFile[]>;
  history: History;
  /** Both by the blob's key. `chunkings` grows as files are parsed. */
  digests: Map<string, Digest>;
  chunkings: Map<string, Chunking>;
  /** How many blobs had to be read to build it. */
  read: number;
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
  const holders = new Map<number, number>();
  return {
    source,
    sourceLength: source.reduce((sum, { length }) => sum + length, 0),
    sourceSections: source.reduce((sum, { sections }) => sum + sections.length, 0),
    sourceHolders(term: number) {
      const count = holders.get(term) ?? source.filter(({ postings }) => holds(postings, term)).length;
      holders.set(term, count);
      return count;
    },
    byPathTerm: once(() => tableBy(files, (path) => termsIn(path.replace(/(?<=[^/])\.\w+$/, "")))),
    // With a slash in front, a whole path has an end that no other path shares.
    byPathEnd: once(() => tableBy(files, (path) => endsOf(`/${path}`))),
    byModuleEnd: once(() => tableBy(modules, (path) => endsOf(`/${moduleOf(path)}`))),
  };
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
  const [{ readings: digests, unread, read }, history] = await together([
    gather(indexing, "digest", [...blobs.values()], earlier?.digests),
    historyOf(indexing, head, earlier?.history),
  ]);

  const files: IndexedFile[] = [];
  const chunkings = new Map<string, Chunking>();
  let firstSection = 0;
  for (const [path, blob] of blobs) {
    const digest = digests.get(blob.key);
    const cause = digest?.skipped ?? unread.get(blob.key);
    if (cause) skip(cause);
    if (!digest || digest.sections.length === 0) continue;
    const { sections, postings, pairs } = digest;
    const length = sections.reduce((sum, each) => sum + each, 0);
    // Not spread: objects of one shape are read several times faster.
    files.push({ id: files.length, path, blob, role: roleOf(path), sections, postings, pairs, length, firstSection });
    firstSection += sections.length;
    const chunking = earlier?.chunkings.get(blob.key);
    if (chunking) chunkings.set(blob.key, chunking);
  }
  return { files, sections: firstSection, ...tablesOf(files), history, digests, chunkings, read, skipped };
}
