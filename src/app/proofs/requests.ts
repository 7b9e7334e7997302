// Checks and defaults that `verify` and `do` share.
import { isAbsolute, relative } from "node:path";
import { UserError } from "../../core/errors.js";
import { leavesRoot } from "../../core/paths.js";
import type { ProofOptions } from "../../core/proof.js";
import type { Trees } from "../../git/trees.js";

export function proofOptions(given: Partial<ProofOptions> = {}): ProofOptions {
  const { expect_fix = [], require_fix = false, allow_new_dependencies = false } = given;
  return { ...given, expect_fix, require_fix, allow_new_dependencies };
}

/** Relative paths are from the repository's root. */
export function writablePaths({ checkout }: Trees, given: readonly string[] = []): string[] {
  return given.map((each) => {
    const path = isAbsolute(each) ? relative(checkout.root, each) || "." : each;
    if (path !== "" && !leavesRoot(path)) return path;
    throw new UserError(
      "bad-usage",
      `--allow-write "${each}" is not inside the repository.`,
      "Give a file, folder or glob from its root.",
    );
  });
}
