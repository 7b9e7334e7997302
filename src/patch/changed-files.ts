import { decode } from "../core/text.js";
import { type Change, type Entry, isRegular, type Trees } from "../git/trees.js";

/** A change with the bytes of both sides. A side that is not a regular file has none. */
export interface ChangedFile extends Change {
  oldBytes?: Buffer;
  newBytes?: Buffer;
}

export async function changedFiles(trees: Trees, from: string, to: string): Promise<ChangedFile[]> {
  const changes = await trees.changes(from, to);
  const oids = changes.flatMap(({ before, after }) => [before, after].filter(isRegular).map(({ oid }) => oid));
  const blobs = await trees.readBlobs(oids);
  const byOid = new Map(oids.map((oid, index) => [oid, blobs[index]]));
  const bytesOf = (entry?: Entry) => (isRegular(entry) ? byOid.get(entry.oid) : undefined);
  return changes.map((change) => ({ ...change, oldBytes: bytesOf(change.before), newBytes: bytesOf(change.after) }));
}

/** Both sides as text; a missing side is empty. */
export function bothTexts({ oldBytes, newBytes }: ChangedFile): [before: string, after: string] {
  return [oldBytes ? decode(oldBytes) : "", newBytes ? decode(newBytes) : ""];
}
