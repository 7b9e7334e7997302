import type { Chunk, Chunking } from "./chunks.js";
import type { Digest } from "./digest.js";
import type { Wanted } from "./gather.js";
import type { FileRole } from "./roles.js";

export interface KnownFile {
  /** Its place in the index's `files`. */
  id: number;
  path: string;
  blob: Wanted;
  role: FileRole;
}

export interface IndexedFile extends KnownFile, Digest {
  /** How many terms it holds. */
  length: number;
  /** Where its sections start among those of all files. */
  firstSection: number;
}

export interface ParsedFile extends KnownFile, Chunking {}

export interface Place {
  file: ParsedFile;
  chunk: Chunk;
}
