// More evidence for a tournament in which several arms pass: each arm's new tests, run on the others' code.
import { unique } from "../core/collections.js";
import type { Evidence } from "../core/evidence.js";
import type { Change } from "../git/trees.js";
import { gapIn } from "../proof/gaps.js";
import { lookupIn } from "../proof/outcomes.js";
import { prepareBase } from "../proof/prepare.js";
import { rolesByPath } from "../proof/roles.js";
import { type PreparedProject, runSuite } from "../proof/run-suite.js";
import type { Entrant, Finalist } from "./ranking.js";
import { patchedTree, type Workspace } from "./step.js";

interface Parts {
  arm: Entrant;
  /** The base with the arm's code, and none of its tests. */
  code: string;
  tests: Change[];
  evidence: Evidence;
}

async function partsOf(workspace: Workspace, { project }: PreparedProject, arm: Entrant): Promise<Parts> {
  const { trees, base, store } = workspace;
  const [roleOf, patched] = [rolesByPath(project), await patchedTree(workspace, arm.draft)];
  const tests = (await trees.changes(base, patched)).filter(({ path }) => roleOf(path) === "tests");
  const code = await trees.withEntries(
    patched,
    tests.map(({ path, before }) => [path, before]),
  );
  return { arm, code, tests, evidence: await store.blobs.getJson(arm.draft.evidence_sha256 ?? "") };
}

/** A test that cannot load, or that wavers, says nothing: it may only name a helper that its author added. */
async function failuresOf(prepared: PreparedProject, author: Parts, { code }: Parts): Promise<string[]> {
  const changed = new Set(author.tests.map(({ path }) => path));
  const brought = (author.evidence.suites.proposed?.tests ?? []).filter(
    ({ file, outcome }) => outcome === "passed" && changed.has(file),
  );
  if (brought.length === 0) return [];
  const tree = await prepared.trees.withEntries(
    code,
    author.tests.map(({ path, after }) => [path, after]),
  );
  const failing = async (tests: typeof brought) => {
    const suite = await runSuite(prepared, tree, { files: unique(tests.map(({ file }) => file)) });
    const observed = lookupIn(suite);
    return gapIn(suite, "")
      ? []
      : tests.filter((test) => observed(test).outcome === "failed" && !observed(test).loadError);
  };
  const first = await failing(brought);
  return first.length === 0 ? [] : (await failing(first)).map(({ id }) => `${author.arm.name}: ${id}`);
}

async function sizeOf({ trees, base }: Workspace, { code }: Parts): Promise<number> {
  const lines = (await trees.gitText(["diff-tree", "-r", "-M", "--numstat", base, code])).split("\n");
  return lines.flatMap((line) => line.split("\t", 2)).reduce((sum, count) => sum + (Number(count) || 0), 0);
}

export async function crossTest(workspace: Workspace, passing: readonly Entrant[]): Promise<Finalist[]> {
  const proofContext = await workspace.proofContext();
  const paths = unique(passing.flatMap(({ draft }) => draft.changed_files));
  const prepared = await prepareBase(proofContext, workspace.base, paths);
  const all = await Promise.all(passing.map((arm) => partsOf(workspace, prepared, arm)));
  const finalists: Finalist[] = [];
  for (const parts of all) {
    const { arm, evidence } = parts;
    workspace.progress(`Running the other arms' new tests on ${arm.name}`);
    const cross_failures: string[] = [];
    for (const author of all.filter((each) => each !== parts))
      cross_failures.push(...(await failuresOf(prepared, author, parts)));
    const [fixed, inBase] = [new Set(arm.draft.tests?.fixed), lookupIn(evidence.suites.baseline)];
    const fixed_in_base = evidence.suites.frozen.tests.filter(
      (test) => fixed.has(test.id) && inBase(test).outcome === "failed",
    ).length;
    finalists.push({ ...arm, fixed_in_base, cross_failures, size: await sizeOf(workspace, parts) });
  }
  return finalists;
}
