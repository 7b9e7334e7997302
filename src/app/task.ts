import { readReplay } from "../agents/replay.js";
import { UserError } from "../core/errors.js";
import type { ProofOptions } from "../core/proof.js";
import { type Grants, NO_GRANTS, type RunSpec } from "../core/run.js";
import { redact } from "../core/secrets.js";
import { draftOfProposal } from "../run/drafts.js";
import { openSandbox } from "../sandbox/sandboxes.js";
import { openImplementer } from "./agents.js";
import type { App } from "./app.js";
import { proofOptions, writablePaths } from "./requests.js";
import { type RunView, runView } from "./views.js";
import { currentTrees, openTrees } from "./workspace.js";

const MAX_TASK_CHARACTERS = 100_000;

export interface TaskRequest {
  task: string;
  /** Left out, or `none`, gives a plan. */
  agent?: string;
  replay?: { name: string; bytes: Uint8Array };
  grants?: Partial<Grants>;
  proof?: Partial<ProofOptions>;
  dryRun?: boolean;
  includeUncommitted?: boolean;
  maxAttempts?: number;
  retrievalLimit?: number;
}

/** The agent that will write the patch; undefined for a plan. */
function agentOf({ task, agent, replay, dryRun }: TaskRequest, grants: Grants): string | undefined {
  const refuse = (message: string, hint: string) => new UserError("bad-usage", message, hint);
  if (task.trim() === "") throw refuse("The task is empty.", "Say what should change.");
  if (task.length > MAX_TASK_CHARACTERS)
    throw refuse(`The task has more than ${MAX_TASK_CHARACTERS} characters.`, "Shorten it.");
  const name = agent?.toLowerCase() ?? (replay ? "replay" : "none");
  if (dryRun) return undefined;
  if ((name === "replay") !== (replay !== undefined))
    throw refuse("--agent replay and --replay FILE go together.", "Give both, or neither.");
  if (name === "none" && (grants.run || grants.apply))
    throw refuse("No agent is named, so there is no patch to run.", "Choose one with --agent.");
  if (grants.run && grants.write.length === 0) {
    throw new UserError(
      "not-granted",
      "--run needs to know what the patch may change.",
      "Add --allow-write with a file, folder or glob.",
    );
  }
  return name === "none" ? undefined : name;
}

/** Stores the run without driving it. Nothing is stored if the request cannot be carried out. */
export async function createTask(app: App, request: TaskRequest): Promise<RunView> {
  const { store } = app;
  await using trees = await openTrees(app);
  const grants = { ...NO_GRANTS, ...request.grants, write: writablePaths(trees, request.grants?.write) };
  const agent = agentOf(request, grants);
  const { commit, committed, working } = await currentTrees(trees);
  if (agent && working !== committed && !request.includeUncommitted) {
    const hint = "Commit or stash them, or make them part of the base with --include-uncommitted.";
    throw new UserError(
      "uncommitted-changes",
      "The checkout has uncommitted changes, so it can only be planned on.",
      hint,
    );
  }
  const spec: RunSpec = {
    kind: "do",
    task: redact(request.task.trim()),
    repository: trees.checkout.root,
    base: {
      commit,
      uncommitted_sha256:
        working === committed ? undefined : await store.blobs.put(await trees.diff(committed, working)),
    },
    grants: agent ? grants : NO_GRANTS,
    proof: proofOptions({ ...request.proof, require_fix: request.proof?.require_fix ?? "if-failing" }),
    implementer: agent ? { name: agent } : undefined,
    max_attempts: request.replay ? 1 : (request.maxAttempts ?? 3),
    retrieval_limit: request.retrievalLimit ?? 8,
  };
  if (spec.grants.run) await openSandbox(spec.proof.sandbox);
  if (agent && request.replay) {
    const proposal = await readReplay(trees, working, request.replay.name, request.replay.bytes);
    spec.supplied_sha256 = await store.blobs.putJson(
      await draftOfProposal({ store, trees, base: working }, proposal, spec),
    );
  } else if (agent) {
    await openImplementer(app, spec);
  }
  return runView(await store.runs.create(spec));
}
