// Checks and defaults that `verify` and `do` share.
import { isAbsolute, relative } from "node:path";
import { UserError } from "../../core/errors.js";
import { leavesRoot } from "../../core/paths.js";
import type { ProofOptions } from "../../core/proof.js";
import type { ProofRequest } from "../../core/proof-options.js";
import type { Trees } from "../../git/trees.js";
import type { App } from "../app.js";

export function proofOptions(given: Partial<ProofOptions> = {}): ProofOptions {
  const { expect_fix = [], require_fix = false, allow_new_dependencies = false } = given;
  const deep = given.deep ?? (given.deep_seconds === undefined ? undefined : true);
  return { ...given, expect_fix, require_fix, allow_new_dependencies, deep };
}

/** Stores what a request names on this machine, so that its run can go on anywhere. */
export async function storeProofRequest(
  app: App,
  { hidden_tests, ...rest }: ProofRequest,
): Promise<Partial<ProofOptions>> {
  if (hidden_tests === undefined) return rest;
  const { storeHiddenTests } = await import("./hidden-tests.js");
  return { ...rest, hidden_tests_sha256: await storeHiddenTests(app, hidden_tests) };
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
