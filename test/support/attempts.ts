import { createVerification } from "../../src/app/proofs/verify.js";
import { withoutTests } from "../../src/core/proof.js";

/** Stores a run of this patch with a made-up judgement, to see how the faces show one. Gives its ID. */
export async function storeJudgement(app, patch, judgement, state = "FAILED", ofRun = {}) {
  const stored = await app.store.runs.get((await createVerification(app, { patch })).run_id);
  const draft = await app.store.blobs.getJson(stored.run.spec.supplied_sha256);
  const attempt = { ...draft, number: 1, created_at: stored.run.created_at, ...withoutTests("REFUSED", []) };
  await app.store.runs.update(stored, {
    changes: { state, ...ofRun },
    attempts: [{ ...attempt, ...judgement }],
    event: { type: "transition", data: { from: "CREATED", to: state } },
  });
  return stored.run.id;
}
