import type { Notice } from "../core/errors.js";

export const MAX_PATCH_BYTES = 20 * 1024 * 1024;
/** Both sides of all changed files together. */
export const MAX_CONTENT_BYTES = 200 * 1024 * 1024;
export const MAX_CHANGED_FILES = 5000;

export function tooLarge(excess: string): Notice {
  return {
    code: "patch-too-large",
    message: `The patch has ${excess}.`,
    hint: "Split it, and leave out build output and other generated files.",
  };
}

export const TOO_MANY_BYTES = tooLarge(`more than ${MAX_PATCH_BYTES / 2 ** 20} MB`);
