// Writing a proven patch to a user's checkout. Only this and undoing.ts write there.

import { presenceOf } from "../apply/checks.js";
import { planJournal } from "../apply/journal.js";
import { writeSide } from "../apply/write.js";
import { messageOf, UserError } from "../core/errors.js";
import { type Evidence, type TestResult, wholeSuite } from "../core/evidence.js";
import { isAccepting } from "../core/proof.js";
import type { Attempt } from "../core/run.js";
import { listed } from "../core/text.js";
import { resolveCommit } from "../git/checkout.js";
import { snapshotWorkingTree } from "../git/working-tree.js";
import { gapIn } from "../proof/gaps.js";
import { lookupIn } from "../proof/outcomes.js";
import { type ProofContext, preparePatch } from "../proof/prepare.js";
import { prove } from "../proof/prove.js";
import { runSuite } from "../proof/run-suite.js";
import { isRenamed } from "../proof/stable-ids.js";
import type { Fence } from "../store/leases.js";
import type { StoredRun } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { wrongState } from "./decisions.js";
import { lastAttempt, patchedTree, type Workspace } from "./step.js";
import { canMove, move } from "./transitions.js";
import { editedSince, ifUnreadable, journalOf, lockCheckout, requireWritable, rollBack } from "./undoing.js";

const NOT_APPLIED = "Nothing was applied";

export async function apply(workspace: Workspace, stored: StoredRun): Promise<StoredRun> {
  const { store, trees, base } = workspace;
  const isGone =
    stored.run.state === "APPLIED" && (await presenceOf(await journalOf(store, stored.run))).others.length === 0;
  if (!isGone && !canMove(stored.run.state, "APPLYING")) throw wrongState(stored.run, "applied");
  const proofContext = await workspace.proofContext();
  await using fence = await lockCheckout(store, stored.run);
  const attempt = lastAttempt(stored);
  const changes = await trees.changes(base, await patchedTree(workspace, attempt));
  const journal = await planJournal(trees, changes).catch(ifUnreadable(NOT_APPLIED));
  await requireWritable(
    NOT_APPLIED,
    journal.root,
    changes.map(({ path }) => path),
  );
  const head = await resolveCommit(trees.checkout, "HEAD");
  // In a partial clone, this fetches the files that the snapshot will name.
  await trees.treeOf(head);
  const before = await snapshotWorkingTree(trees);
  const after = await trees.withEntries(
    before,
    changes.map((change) => [change.path, change.after]),
  );
  if (before !== base) trees.setBase(head);
  const earlier = before === base ? await storedProof(store, attempt) : undefined;
  if (!earlier) proofContext.progress("The checkout has moved on; proving the patch again");
  const proof =
    earlier && !earlier.evidence.left_out ? earlier : await proveAgain(proofContext, before, after, attempt);

  const journal_sha256 = await store.blobs.putJson(journal);
  const ready = isGone ? await recordRemoval(store, stored, fence) : stored;
  const applying = await move(store, ready, { to: "APPLYING", cause: "applying", changes: { journal_sha256 }, fence });
  try {
    const edited = await writeSide(journal, "after");
    if (edited.length > 0) throw editedSince(NOT_APPLIED, edited, stored.run);
    await confirm(proofContext, before, proof);
  } catch (error) {
    await rollBack(store, applying, fence, messageOf(error));
    throw error;
  }
  return await move(store, applying, { to: "APPLIED", cause: "applied", fence });
}

/** The user took the patch out by other means, so there is nothing to write. */
async function recordRemoval(store: Store, stored: StoredRun, fence: Fence): Promise<StoredRun> {
  const undoing = await move(store, stored, { to: "UNDOING", cause: "undoing", fence });
  return move(store, undoing, { to: "UNDONE", cause: "undone", fence });
}

interface Passed {
  evidence: Evidence;
  flaky: string[];
}

async function storedProof(store: Store, attempt: Attempt): Promise<Passed> {
  return { evidence: await store.blobs.getJson(attempt.evidence_sha256 ?? ""), flaky: attempt.tests?.flaky ?? [] };
}

async function proveAgain(
  proofContext: ProofContext,
  before: string,
  after: string,
  attempt: Attempt,
): Promise<Passed> {
  const { judgement, evidence } = await prove(
    { ...proofContext, options: { ...proofContext.options, deep: false, affected: false, fail_fast: false } },
    before,
    after,
  );
  const settled = new Set(attempt.reasons?.map(({ message }) => message));
  const isSettled =
    judgement.verdict === "NEEDS_REVIEW" && judgement.reasons.every(({ message }) => settled.has(message));
  if (evidence && (isAccepting(judgement.verdict) || isSettled)) return { evidence, flaky: judgement.tests.flaky };
  const message = `Nothing was applied: on the checkout as it is now, the verdict is ${judgement.verdict}. ${judgement.reasons[0]?.message}`;
  throw new UserError("no-longer-proven", message, "Make the patch again for the present code.");
}

/** Tests the files as they now are on disk. */
async function confirm(proofContext: ProofContext, before: string, { evidence, flaky }: Passed): Promise<void> {
  proofContext.progress("Testing the checkout");
  const written = await snapshotWorkingTree(proofContext.trees);
  const { proposed } = (await preparePatch(proofContext, before, written)).projects;
  const suite = await runSuite(proposed, written);
  const now = lookupIn(suite);
  const proven = wholeSuite(evidence.suites).tests;
  const isLost = (test: TestResult) =>
    test.exit_code === 0 ? now(test).exit_code !== 0 : test.outcome === "passed" && now(test).outcome !== "passed";
  // A test whose ID differs on each run cannot be found again.
  const lost = proven.filter((test) => isLost(test) && !flaky.includes(test.id) && !isRenamed(test.id));
  const fault =
    gapIn(suite, "checkout's")?.message ?? (lost.length > 0 && `${listed(lost.map(({ id }) => id))} did not pass.`);
  if (fault)
    throw new UserError(
      "tests-failed-after-apply",
      `The patch was taken out again. ${fault}`,
      "Verify it again on this checkout.",
    );
}
