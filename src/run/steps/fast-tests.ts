import { prove } from "../../proof/prove.js";
import { now } from "../../store/schema.js";
import { afterVerdict } from "../route.js";
import { lastAttempt, patchedTree, type Step } from "../step.js";

export const fastTests: Step = async (context) => {
  const { run, workspace } = context;
  const attempt = lastAttempt(context);
  const { judgement, evidence } = await prove(
    await workspace.lab(),
    workspace.base,
    await patchedTree(workspace, attempt),
  );
  const isSettled = judgement.verdict === "NEEDS_REVIEW" && run.spec.accept === attempt.patch_sha256;
  return afterVerdict(run, {
    ...attempt,
    ...judgement,
    evidence_sha256: evidence && (await workspace.store.blobs.putJson(evidence)),
    accepted_at: isSettled ? now() : undefined,
  });
};
