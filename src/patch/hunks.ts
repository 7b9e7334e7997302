import type { Trees } from "../git/trees.js";

/** Lines are numbered from 1. With a count of 0, the start is the line before the gap. */
export interface Hunk {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
}

/** The changed line ranges between two versions of a file, without context. */
export async function hunksBetween(trees: Trees, before: Buffer, after: Buffer): Promise<Hunk[]> {
  const oids = await Promise.all([before, after].map((bytes) => trees.writeBlob(bytes)));
  const diff = await trees.git(["diff", "--no-ext-diff", "--unified=0", ...oids]);
  return [...diff.toString("latin1").matchAll(/(?:^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((match) => ({
    oldStart: Number(match[1]),
    oldCount: Number(match[2] ?? 1),
    newStart: Number(match[3]),
    newCount: Number(match[4] ?? 1),
  }));
}
