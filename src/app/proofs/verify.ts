import { UserError } from "../../core/errors.js";
import type { ProofOptions } from "../../core/proof.js";
import { NO_GRANTS } from "../../core/run.js";
import { listed } from "../../core/text.js";
import { inspectPatch, inspectTree } from "../../patch/inspect.js";
import { draftOf } from "../../run/drafts.js";
import { openSandbox } from "../../sandbox/sandboxes.js";
import type { App } from "../app.js";
import { driveRun } from "../runs/drive.js";
import { type AttemptView, type RunView, runView } from "../runs/views.js";
import { openTrees } from "../runs/workspace.js";
import { proofOptions, writablePaths } from "./requests.js";
import { findSubject, type SubjectRequest } from "./subjects.js";

export interface VerifyRequest extends SubjectRequest {
  /** What to call the run. */
  title?: string;
  allowWrite?: string[];
  accept?: string;
  /** The patch waits for a person before it runs. */
  awaitApproval?: boolean;
  proof?: Partial<ProofOptions>;
}

export interface Verified {
  run: RunView;
  attempt: AttemptView;
}

/** Stores the run without driving it. */
export async function createVerification(app: App, request: VerifyRequest): Promise<RunView> {
  // A CI variable that is not set gives an empty one, which settles nothing.
  const accept = request.accept?.toLowerCase() || undefined;
  if (accept && !/^[0-9a-f]{64}$/.test(accept)) {
    throw new UserError("bad-usage", "--accept takes a patch's whole SHA-256.", "It is `patch_sha256` in the verdict.");
  }
  await using trees = await openTrees(app);
  const [proof, write] = [proofOptions(request.proof), writablePaths(trees, request.allowWrite)];
  const { base, baseTree, subject, tree } = await findSubject(app, trees, request);
  const patch = await (tree
    ? inspectTree(trees, baseTree, tree, write)
    : inspectPatch(trees, baseTree, request.patch ?? Buffer.alloc(0), write));
  const touched = request.patch && patch.paths.length > 0 ? ` to ${listed(patch.paths)}` : "";
  const title = request.revision ?? subject.patch + touched;
  if (patch.refusals.length === 0 && !app.queue) await openSandbox(proof.sandbox);
  const created = await app.store.runs.create({
    kind: "verify",
    task: `Verify ${request.title ?? title}`,
    repository: trees.checkout.root,
    base,
    subject,
    grants: { ...NO_GRANTS, run: !request.awaitApproval, write },
    proof,
    supplied_sha256: await app.store.blobs.putJson(await draftOf(app.store, patch)),
    accept,
    max_attempts: 1,
    retrieval_limit: 0,
  });
  return runView(created);
}

export async function verify(app: App, request: VerifyRequest): Promise<Verified> {
  const run = await driveRun(app, (await createVerification(app, request)).run_id);
  const attempt = run.attempts[0];
  if (attempt?.verdict) return { run, attempt };
  if (run.failure_class === "INTERNAL_ORCHESTRATOR_ERROR") throw new Error(run.stop_reason ?? "");
  throw new UserError(
    "no-verdict",
    `Run ${run.run_id} is ${run.state}. ${run.stop_reason}`,
    run.stop_hint ?? `See \`repopilot status ${run.run_id}\`.`,
  );
}
