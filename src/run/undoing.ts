// Taking a patch out of a checkout: on request, after a failed apply, and after a crash.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { editedPaths, presenceOf, unwritableFolders } from "../apply/checks.js";
import type { Journal } from "../apply/journal.js";
import { writeSide } from "../apply/write.js";
import { hasCode, messageOf, UserError } from "../core/errors.js";
import type { Run } from "../core/run.js";
import { listed } from "../core/text.js";
import { branchAndStash } from "../git/checkout.js";
import { type Fence, type Lease, leaseOfCheckout } from "../store/leases.js";
import type { StoredRun } from "../store/runs.js";
import type { Store } from "../store/store.js";
import { wrongState } from "./decisions.js";
import { move } from "./transitions.js";

export function journalOf(store: Store, run: Run): Promise<Journal> {
  return store.blobs.getJson(run.journal_sha256 ?? "");
}

/** Also completes what an earlier apply or undo left half done there, and throws if it cannot. */
export async function lockCheckout(store: Store, { id, spec: { repository } }: Run): Promise<Lease> {
  const states = ["APPLYING", "UNDOING"] as const;
  for (const stored of await store.runs.list({ repository, states, includeArchived: true, limit: 100 })) {
    if (stored.run.id === id) continue;
    await recover(store, stored).catch((error) => {
      // Nothing can mend a damaged journal, so it must not lock the checkout for good.
      if (!hasCode(error, "record-changed")) throw error;
    });
  }
  const lease = await store.leases.acquire(leaseOfCheckout(repository));
  if (lease) return lease;
  throw new UserError(
    "checkout-busy",
    `Another apply or undo is under way in ${repository}.`,
    "Try again when it has ended.",
  );
}

export function editedSince(what: string, paths: readonly string[], run: Run): UserError {
  const hint = `Run \`repopilot diff ${run.id}\` and change by hand the lines that you want.`;
  return new UserError("edited-since-apply", `${what}: ${listed(paths)} changed in the meantime.`, hint);
}

const NO_ACCESS = "no-access";
const ACCESS_HINT = "Change the permissions, or run this as the owner.";

/** For `.catch` on the checks that come before any write. */
export function ifUnreadable(what: string): (error: unknown) => never {
  return (error) => {
    throw hasCode(error, "EACCES", "EPERM")
      ? new UserError(NO_ACCESS, `${what}: ${messageOf(error)}`, ACCESS_HINT)
      : error;
  };
}

export async function requireWritable(what: string, root: string, paths: readonly string[]): Promise<void> {
  const folders = (await unwritableFolders(root, paths)).map((folder) => (folder === "." ? root : `${folder}/`));
  if (folders.length > 0)
    throw new UserError(NO_ACCESS, `${what}: you cannot write to ${listed(folders)}.`, ACCESS_HINT);
}

async function restore(store: Store, run: Run): Promise<string> {
  const journal = await journalOf(store, run);
  const edited = await writeSide(journal, "before").catch((error) => {
    throw new UserError(
      "half-written",
      `The patch of run ${run.id} may be partly in ${journal.root}, and cannot be taken out: ${messageOf(error)}`,
      "Mend that, then run `repopilot status` there, which takes out the rest.",
    );
  });
  return edited.length > 0 ? ` Your later edits to ${listed(edited)} were kept.` : "";
}

export async function rollBack(store: Store, stored: StoredRun, fence: Fence, why: string): Promise<StoredRun> {
  const changes = { stop_reason: `${why}${await restore(store, stored.run)}` };
  return move(store, stored, { to: "READY_FOR_HUMAN_REVIEW", cause: "rolled-back", changes, fence });
}

async function finishUndo(store: Store, stored: StoredRun, fence: Fence): Promise<StoredRun> {
  const changes = { stop_reason: (await restore(store, stored.run)).trim() || undefined };
  return move(store, stored, { to: "UNDONE", cause: "undone", changes, fence });
}

/** A file that is as it was before is the user's own doing, unless another branch or a stash may hold the patch. */
async function checkUndo(journal: Journal, run: Run): Promise<void> {
  const what = "Nothing was undone";
  const { reverted, others } = await presenceOf(journal);
  const hasMoved = async () =>
    journal.branch_and_stash !== undefined && journal.branch_and_stash !== (await branchAndStash(journal.root));
  if (reverted.length > 0 && (others.length === 0 || (await hasMoved()))) {
    const hint = "Switch to the branch that has the patch, or pop the stash that has it.";
    throw new UserError("patch-not-there", `${what}: the patch of run ${run.id} is not in ${listed(reverted)}.`, hint);
  }
  const edited = await editedPaths(journal, "before");
  if (edited.length > 0) throw editedSince(what, edited, run);
  await requireWritable(what, journal.root, others);
}

export async function undo(store: Store, stored: StoredRun): Promise<StoredRun> {
  const { run } = stored;
  const resumed = run.state === "UNDOING" && (await recover(store, stored));
  if (resumed) return resumed;
  if (run.state !== "APPLIED") throw wrongState(run, "undone");
  await using fence = await lockCheckout(store, run);
  const journal = await journalOf(store, run);
  if (!existsSync(journal.root)) {
    throw new UserError(
      "no-checkout",
      `The patch was applied in ${journal.root} on ${journal.host}.`,
      "Undo it there.",
    );
  }
  await checkUndo(journal, run).catch(ifUnreadable("Nothing was undone"));
  return await finishUndo(store, await move(store, stored, { to: "UNDOING", cause: "undoing", fence }), fence);
}

/** After a crash: takes a half-made apply out, or completes an undo. Leaves one that is still under way alone. */
export async function recover(store: Store, { run }: StoredRun): Promise<StoredRun | undefined> {
  const { host, root } = await journalOf(store, run);
  if ((store.engine !== "sqlite" && host !== hostname()) || !existsSync(root)) return undefined;
  await using fence = await store.leases.acquire(leaseOfCheckout(run.spec.repository));
  const stored = await store.runs.get(run.id);
  if (!fence || stored.run.version !== run.version) return undefined;
  if (run.state === "UNDOING") return await finishUndo(store, stored, fence);
  return await rollBack(store, stored, fence, "The apply was cut off, and the patch was taken out again.");
}
