// Parses an index's files when they are first needed.
import type { CodeIndex } from "./code-index.js";
import { type BlobSource, gather, type Indexing } from "./gather.js";
import type { KnownFile, ParsedFile, Place } from "./indexed-file.js";
import { eachPosting } from "./postings.js";

/** Keeps the order, and leaves out a file whose blob a partial clone lacks. */
export type Parse = (files: readonly KnownFile[]) => Promise<ParsedFile[]>;

/** `read` is how many blobs had to be parsed now. */
export async function parseFiles(
  { chunkings }: CodeIndex,
  files: readonly KnownFile[],
  indexing: Indexing<BlobSource>,
): Promise<{ files: ParsedFile[]; read: number }> {
  const { readings, read } = await gather(
    indexing,
    "chunking",
    files.map(({ blob }) => blob),
    chunkings,
  );
  for (const [key, chunking] of readings) chunkings.set(key, chunking);
  const parsed = files.flatMap(({ id, path, blob, role }) => {
    const chunking = readings.get(blob.key);
    return chunking ? [{ ...chunking, id, path, blob, role }] : [];
  });
  return { files: parsed, read };
}

export function parserOf(index: CodeIndex, indexing: Indexing<BlobSource>): Parse {
  return async (files) => (await parseFiles(index, files, indexing)).files;
}

/** The chunks of these files that hold a term. */
export function placesWith(files: readonly ParsedFile[], term: number): Place[] {
  const places: Place[] = [];
  for (const file of files) {
    eachPosting(file.postings, term, (at) => {
      const chunk = file.chunks[at];
      if (chunk) places.push({ file, chunk });
    });
  }
  return places;
}
