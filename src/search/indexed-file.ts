import type { Digest } from "./digest.js";
import type { FileRole } from "./roles.js";

export interface IndexedFile extends Digest {
  /** Its place in the index's `files`. */
  id: number;
  path: string;
  oid: string;
  role: FileRole;
  /** How many terms it holds. */
  length: number;
}
