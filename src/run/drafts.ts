import type { Offer } from "../agents/agent.js";
import type { Notice } from "../core/errors.js";
import { withoutTests } from "../core/proof.js";
import type { Draft, RunSpec } from "../core/run.js";
import { redact } from "../core/secrets.js";
import type { Trees } from "../git/trees.js";
import { type InspectedPatch, inspectTree } from "../patch/inspect.js";
import type { Store } from "../store/store.js";

/** A refused patch is kept only to be read, so any secret in it can be taken out. */
export async function draftOf(store: Store, { diff, paths, refusals }: InspectedPatch): Promise<Draft> {
  const isRefused = refusals.length > 0;
  const patch_sha256 = await store.blobs.put(isRefused ? Buffer.from(redact(diff.toString("latin1")), "latin1") : diff);
  const reasons = refusals.map((refusal) => ({ ...refusal, message: redact(refusal.message) }));
  return { patch_sha256, changed_files: paths, ...(isRefused && withoutTests("REFUSED", reasons)) };
}

/** The bounds on what a patch may touch. */
type Scope = Pick<RunSpec, "grants" | "job">;

function tooManyFiles({ length }: readonly string[], { job }: Scope): Notice[] {
  if (!job || length <= job.gates.max_changed_files) return [];
  const message = `The patch changes ${length} files, and the job allows ${job.gates.max_changed_files}.`;
  return [{ code: "patch-too-large", message, hint: "Change fewer files, or raise gates.max_changed_files." }];
}

export async function draftOfProposal(
  { store, trees, base }: { store: Store; trees: Trees; base: string },
  proposal: Offer,
  scope: Scope,
): Promise<Draft> {
  const inspected =
    proposal.kind === "patch"
      ? await inspectTree(trees, base, proposal.tree, scope.grants.write)
      : { diff: Buffer.alloc(0), paths: [], refusals: [proposal.refusal] };
  const refusals = [...inspected.refusals, ...tooManyFiles(inspected.paths, scope)];
  const draft = await draftOf(store, { ...inspected, refusals });
  return { ...draft, summary: redact(proposal.summary), analysis: proposal.analysis };
}
