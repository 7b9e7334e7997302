// Apply and undo: the only code that writes to a user's checkout.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { type Journal, planJournal } from "../apply/journal.js";
import { editedPaths, writeSide } from "../apply/write.js";
import { messageOf, UserError } from "../core/errors.js";
import { type Evidence, wholeSuite } from "../core/evidence.js";
import { isAccepting } from "../core/proof.js";
import type { Attempt, Run } from "../core/run.js";
import { listed } from "../core/text.js";
import { snapshotWorkingTree } from "../git/working-tree.js";
import { gapIn } from "../proof/gaps.js";
import { lookupIn } from "../proof/outcomes.js";
import { type ProofContext, prepareProjects, studyPatch } from "../proof/prepare.js";
import { prove } from "../proof/prove.js";
import { runSuite } from "../proof/run-suite.js";
import type { Fence, Lease } from "../store/leases.js";
import { leaseOfCheckout } from "../store/leases.js";
import type { StoredRun } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { wrongState } from "./decisions.js";
import { lastAttempt, patchedTree, type Workspace } from "./step.js";
import { canMove, move } from "./transitions.js";

async function lockCheckout(store: Store, run: Run): Promise<Lease> {
  const lease = await store.leases.acquire(leaseOfCheckout(run.spec.repository));
  if (lease) return lease;
  throw new UserError(
    "checkout-busy",
    `Another apply or undo is under way in ${run.spec.repository}.`,
    "Try again when it has ended.",
  );
}

function editedSince(what: string, paths: readonly string[], run: Run): UserError {
  const hint = `Run \`repopilot diff ${run.id}\` and change by hand the lines that you want.`;
  return new UserError("edited-since-apply", `${what}: ${listed(paths)} changed in the meantime.`, hint);
}

export async function apply(workspace: Workspace, stored: StoredRun): Promise<StoredRun> {
  const { store, trees, base } = workspace;
  if (!canMove(stored.run.state, "APPLYING")) throw wrongState(stored.run, "applied");
  const proofContext = await workspace.proofContext();
  await using fence = await lockCheckout(store, stored.run);
  const attempt = lastAttempt(stored);
  const changes = await trees.changes(base, await patchedTree(workspace, attempt));
  const journal = await planJournal(trees, changes);
  const before = await snapshotWorkingTree(trees);
  const after = await trees.withEntries(
    before,
    changes.map((change) => [change.path, change.after]),
  );
  const proof =
    before === base ? await storedProof(store, attempt) : await proveAgain(proofContext, before, after, attempt);

  const journal_sha256 = await store.blobs.putJson(journal);
  const applying = await move(store, stored, { to: "APPLYING", cause: "applying", changes: { journal_sha256 }, fence });
  try {
    const edited = await writeSide(journal, "after");
    if (edited.length > 0) throw editedSince("Nothing was applied", edited, stored.run);
    await confirm(proofContext, before, proof);
  } catch (error) {
    await rollBack(store, applying, fence, messageOf(error));
    throw error;
  }
  return await move(store, applying, { to: "APPLIED", cause: "applied", fence });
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
  proofContext.progress("The checkout has moved on; proving the patch again");
  const { judgement, evidence } = await prove(
    { ...proofContext, options: { ...proofContext.options, deep: false } },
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
  const { proposed } = await prepareProjects(proofContext, await studyPatch(proofContext, before, written));
  const suite = await runSuite(proposed, written);
  const now = lookupIn(suite);
  const proven = wholeSuite(evidence.suites).tests;
  const lost = proven.filter(
    (test) => test.outcome === "passed" && now(test).outcome !== "passed" && !flaky.includes(test.id),
  );
  const fault =
    gapIn(suite, "checkout's")?.message ?? (lost.length > 0 && `${listed(lost.map(({ id }) => id))} did not pass.`);
  if (fault)
    throw new UserError(
      "tests-failed-after-apply",
      `The patch was taken out again. ${fault}`,
      "Verify it again on this checkout.",
    );
}

async function restore(store: Store, run: Run): Promise<string> {
  const edited = await writeSide(await store.blobs.getJson(run.journal_sha256 ?? ""), "before");
  return edited.length > 0 ? ` Your later edits to ${listed(edited)} were kept.` : "";
}

async function rollBack(store: Store, stored: StoredRun, fence: Fence, why: string): Promise<StoredRun> {
  const changes = { stop_reason: `${why}${await restore(store, stored.run)}` };
  return move(store, stored, { to: "READY_FOR_HUMAN_REVIEW", cause: "rolled-back", changes, fence });
}

async function finishUndo(store: Store, stored: StoredRun, fence: Fence): Promise<StoredRun> {
  const changes = { stop_reason: (await restore(store, stored.run)).trim() || undefined };
  return move(store, stored, { to: "UNDONE", cause: "undone", changes, fence });
}

export async function undo(store: Store, stored: StoredRun): Promise<StoredRun> {
  const { run } = stored;
  if (run.state !== "APPLIED") throw wrongState(run, "undone");
  await using fence = await lockCheckout(store, run);
  const journal = await store.blobs.getJson<Journal>(run.journal_sha256 ?? "");
  if (!existsSync(journal.root)) {
    throw new UserError(
      "no-checkout",
      `The patch was applied in ${journal.root} on ${journal.host}.`,
      "Undo it there.",
    );
  }
  const edited = await editedPaths(journal, "before");
  if (edited.length > 0) throw editedSince("Nothing was undone", edited, run);
  return await finishUndo(store, await move(store, stored, { to: "UNDOING", cause: "undoing", fence }), fence);
}

/** After a crash: takes a half-made apply out, or completes an undo. Leaves one that is still under way alone. */
export async function recover(store: Store, { run }: StoredRun): Promise<StoredRun | undefined> {
  const { host, root } = await store.blobs.getJson<Journal>(run.journal_sha256 ?? "");
  if ((store.engine !== "sqlite" && host !== hostname()) || !existsSync(root)) return undefined;
  await using fence = await store.leases.acquire(leaseOfCheckout(run.spec.repository));
  const stored = await store.runs.get(run.id);
  if (!fence || stored.run.version !== run.version) return undefined;
  if (run.state === "UNDOING") return await finishUndo(store, stored, fence);
  return await rollBack(store, stored, fence, "The apply was cut off, and the patch was taken out again.");
}
