// A canary is a test that must fail. If it does not, something has disabled the runner or its assertions.

import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { groupBy } from "../core/collections.js";
import type { Canary, Suite } from "../core/evidence.js";
import type { Selection } from "../project/runner.js";
import { inProject } from "./roles.js";
import { runSuite, type Side } from "./run-suite.js";

export interface Guarded {
  /** The selected tests' own results, unless the canaries got in their way. */
  suite?: Suite;
  canaries: Canary[];
}

async function runPlanted({ prepared, tree }: Side, selection: Selection): Promise<Guarded> {
  const { trees, project } = prepared;
  // Letters only, and no fixed part that patched code could look for.
  const canary = [...randomBytes(12)].map((byte) => String.fromCharCode(97 + (byte % 26))).join("");
  const planted = new Map<string, Buffer>();
  for (const file of selection.files) {
    const bytes = await trees.read(tree, file);
    const encoding = bytes && isUtf8(bytes) ? "utf8" : "latin1";
    const text =
      bytes && (await project.runner.plantCanary(inProject(project, file) ?? file, bytes.toString(encoding), canary));
    if (text) planted.set(file, Buffer.from(text, encoding));
  }
  const suite =
    planted.size > 0
      ? await runSuite(prepared, await trees.withFiles(tree, planted), { ...selection, canary })
      : undefined;
  const seen = groupBy(suite?.tests.filter(({ id }) => id.includes(canary)) ?? [], ({ file }) => file);
  const canaries = selection.files.flatMap(
    (file): Canary[] => seen.get(file)?.map(({ outcome }) => ({ file, outcome })) ?? [{ file, outcome: "missing" }],
  );
  return { suite: suite?.complete && suite.load_errors.length === 0 ? suite : undefined, canaries };
}

/** Runs the selection on the patched tree with a canary in each of its files. */
export async function runWithCanaries(base: Side, patch: Side, selection: Selection): Promise<Guarded> {
  const { suite, canaries } = await runPlanted(patch, selection);
  const isSilent = ({ outcome }: Canary) => outcome === "missing" || outcome === "skipped";
  if (!canaries.some(isSilent)) return { suite, canaries };
  // The project's own filters may leave a canary out. One that runs on the base was silenced by the patch.
  const usual = (await runPlanted(base, selection)).canaries;
  const runsOnBase = ({ file }: Canary) =>
    usual.some((other) => other.file === file) && usual.every((other) => other.file !== file || !isSilent(other));
  return {
    suite,
    canaries: canaries.map((canary) =>
      isSilent(canary) && runsOnBase(canary) ? { ...canary, outcome: "silenced" } : canary,
    ),
  };
}
