import { UserError } from "../../core/errors.js";
import type { ProofOptions } from "../../core/proof.js";
import { type Base, NO_GRANTS } from "../../core/run.js";
import { resolveCommit, resolveRange } from "../../git/checkout.js";
import type { Trees } from "../../git/trees.js";
import { type InspectedPatch, inspectPatch, inspectTree } from "../../patch/inspect.js";
import { draftOf } from "../../run/drafts.js";
import { openSandbox } from "../../sandbox/sandboxes.js";
import type { App } from "../app.js";
import type { PullRequest } from "../github/pull-proof.js";
import { driveRun } from "../runs/drive.js";
import { type AttemptView, type RunView, runView } from "../runs/views.js";
import { currentTrees, openTrees } from "../runs/workspace.js";
import { proofOptions, writablePaths } from "./requests.js";

/** With no `revision`, `patch` or `pull`, the uncommitted changes are judged. */
export interface VerifyRequest {
  /** A commit, or a range. */
  revision?: string;
  patch?: Buffer;
  /** What `patch` is against. The default is HEAD. */
  base?: string;
  /** Judged against its merge base. */
  pull?: PullRequest;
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

async function findPatch(
  app: App,
  trees: Trees,
  request: VerifyRequest,
  write: string[],
): Promise<{ base: Base; title: string; patch: InspectedPatch }> {
  const { patch, pull, revision } = request;
  if ([patch, pull, revision].filter((source) => source !== undefined).length > 1) {
    throw new UserError(
      "bad-usage",
      "More than one patch was named.",
      "Give one of: a revision, a patch, a pull request.",
    );
  }
  const against = async (base: Base, title: string, tree: string) => ({
    base,
    title,
    patch: await inspectTree(trees, await trees.treeOf(base.commit), tree, write),
  });
  if (patch) {
    const commit = await resolveCommit(trees.checkout, request.base ?? "HEAD");
    return {
      base: { commit },
      title: "a patch",
      patch: await inspectPatch(trees, await trees.treeOf(commit), patch, write),
    };
  }
  if (pull) {
    const { base, title, tree } = await (await import("../github/pull-proof.js")).fetchPull(app, trees, pull);
    return against(base, title, tree);
  }
  if (revision !== undefined) {
    const { from, to } = await resolveRange(trees.checkout, revision);
    return against({ commit: from }, revision, await trees.treeOf(to));
  }
  const { commit, working } = await currentTrees(trees);
  return against({ commit }, "uncommitted changes", working);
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
  const { base, title, patch } = await findPatch(app, trees, request, write);
  if (patch.refusals.length === 0 && !app.queue) await openSandbox(proof.sandbox);
  const created = await app.store.runs.create({
    kind: "verify",
    task: `Verify ${request.title ?? title}`,
    repository: trees.checkout.root,
    base,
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
