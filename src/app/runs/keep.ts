// A run's differences as a patch of tests.

import { unique } from "../../core/collections.js";
import type { Difference } from "../../core/deep-findings.js";
import { UserError } from "../../core/errors.js";
import { type Evidence, wholeSuite } from "../../core/evidence.js";
import { isRedacted } from "../../core/secrets.js";
import { plural } from "../../core/text.js";
import { treeFiles } from "../../git/tree-files.js";
import { testFilesFor } from "../../proof/deep/behaviour/as-tests.js";
import { projectOf } from "../../proof/detect.js";
import type { App } from "../app.js";
import { attemptOf, findRun } from "./runs.js";
import { openTrees, treeOfBase } from "./workspace.js";

/** All of them, if no number is given. */
function chosen(id: string, differences: readonly Difference[], numbers: readonly number[]): readonly Difference[] {
  const unknown = numbers.find((number) => number > differences.length);
  if (differences.length === 0)
    throw new UserError(
      "no-differences",
      `Run ${id} shows no difference.`,
      "`repopilot verify --deep` looks for them.",
    );
  if (unknown) {
    const message = `Run ${id} has ${plural(differences.length, "difference")}, and none with the number ${unknown}.`;
    throw new UserError("no-differences", message, `\`repopilot status ${id}\` lists them.`);
  }
  const wanted = differences.filter(({ number }) => numbers.length === 0 || numbers.includes(number));
  // Its test would fail, since the code is no longer what ran.
  const masked = wanted.find((each) => isRedacted(JSON.stringify(each)));
  if (masked) {
    const message = `Difference ${masked.number} holds what looks like a secret, which was not stored.`;
    throw new UserError("no-differences", message, "Name the others by their numbers, and write this test by hand.");
  }
  return wanted;
}

/** The patch only adds files, so it applies with or without the run's own. */
export async function keepAsTests(app: App, name: string, numbers: readonly number[]) {
  const stored = await findRun(app, name);
  const { id, spec } = stored.run;
  const { differences = [], patch_sha256, evidence_sha256 = "", changed_files } = attemptOf(stored);
  const kept = chosen(id, differences, numbers);
  await using trees = await openTrees(app, spec.repository);
  const base = await treeOfBase(app, trees, spec.base);
  const patched = await trees.apply(base, await app.store.blobs.get(patch_sha256));
  const project = await projectOf({ trees, options: spec.proof }, base, { changedPaths: changed_files });
  const { tests } = wholeSuite((await app.store.blobs.getJson<Evidence>(evidence_sha256)).suites);
  const files = await testFilesFor(
    kept,
    project,
    await treeFiles(trees, patched),
    unique(tests.map(({ file }) => file)),
  );
  return {
    run_id: id,
    files: [...files.keys()],
    diff: await trees.diff(patched, await trees.withFiles(patched, files)),
  };
}
