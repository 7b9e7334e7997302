import type { ProofOptions } from "../core/proof.js";
import type { Draft } from "../core/run.js";
import { prove } from "../proof/prove.js";
import { patchedTree, type StepContext } from "./step.js";

/** The patch with its judgement. Every step proves through here, so none can run what nobody allowed. */
export async function judged<T extends Draft>(
  { run, workspace }: StepContext,
  draft: T,
  options: Partial<ProofOptions> = {},
): Promise<T> {
  if (!run.spec.grants.run && !draft.approved_at) throw new Error(`Run ${run.id} may not run this patch.`);
  const proofContext = await workspace.proofContext();
  const expect_fix = [...proofContext.options.expect_fix, ...(run.reproduction?.tests ?? [])];
  const { judgement, evidence } = await prove(
    { ...proofContext, options: { ...proofContext.options, expect_fix, ...options } },
    workspace.base,
    await patchedTree(workspace, draft),
  );
  return { ...draft, ...judgement, evidence_sha256: evidence && (await workspace.store.blobs.putJson(evidence)) };
}
