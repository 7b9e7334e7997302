import type { Notice } from "../core/errors.js";

export const MAX_PATCH_BYTES = 20 * 1024 * 1024;
/** Both sides of all changed files together. */
const MAX_CONTENT_BYTES = 200 * 1024 * 1024;
export const MAX_CHANGED_FILES = 5000;
const MAX_PARTS = 500;

function tooLarge(excess: string): Notice {
  return {
    code: "patch-too-large",
    message: `The patch has ${excess}.`,
    hint: "Split it, and leave out build output and other generated files.",
  };
}

export const TOO_MANY_BYTES = tooLarge(`more than ${MAX_PATCH_BYTES / 2 ** 20} MB`);

export function excessOfFiles(count: number): Notice | undefined {
  return count > MAX_CHANGED_FILES ? tooLarge(`${count} files, and the limit is ${MAX_CHANGED_FILES}`) : undefined;
}

export function excessOfParts(count: number): Notice | undefined {
  return count > MAX_PARTS ? tooLarge(`${count} diffs in a series, and the limit is ${MAX_PARTS}`) : undefined;
}

export function excessOfContent(bytes: number): Notice | undefined {
  return bytes > MAX_CONTENT_BYTES
    ? tooLarge(`files of more than ${MAX_CONTENT_BYTES / 2 ** 20} MB in all`)
    : undefined;
}
