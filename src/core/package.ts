import { fileURLToPath } from "node:url";

/** Part of every cache key. A test keeps it equal to package.json's. */
export const VERSION = "0.1.0";

/** A path inside the installed package; the same from src/ and from dist/. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}
