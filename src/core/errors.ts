/** Something a person should know. Programs branch on `code`; every face shows the same message and hint. */
export interface Notice {
  code: string;
  message: string;
  hint: string;
  /** Where in the patched tree, when it is about one place. */
  path?: string;
  line?: number;
}

export const EXIT_USAGE = 64;
export const EXIT_INTERNAL = 70;

/** A problem that the user can mend. It is shown without a stack trace. */
export class UserError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }

  get notice(): Notice {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** For `.catch`: a file that is not there gives undefined, and any other failure stays one. */
export function ifMissing(error: unknown): undefined {
  if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
  throw error;
}

/** For `.catch`: a problem that the user could mend gives undefined, and any other failure stays one. */
export function ifUserError(error: unknown): undefined {
  if (error instanceof UserError) return undefined;
  throw error;
}
