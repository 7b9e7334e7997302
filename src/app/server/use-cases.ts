// The use cases as `serve` offers them: within its grants, and with the work left to the background.

import { type Notice, UserError } from "../../core/errors.js";
import type { Action } from "../../core/review.js";
import type { State } from "../../core/run.js";
import { grantsFor, requireGrants, type ServerGrants } from "../../core/server-grants.js";
import { plural } from "../../core/text.js";
import { dropHunks, type HunkIndex } from "../../patch/drop-hunks.js";
import type { Decision } from "../../run/decisions.js";
import { isWorking } from "../../run/transitions.js";
import { leaseOfRun } from "../../store/leases.js";
import type { RunFilter } from "../../store/runs.js";
import type { App } from "../app.js";
import { createVerification, type VerifyRequest } from "../proofs/verify.js";
import { approveRun, cancelRun, pauseRun, rejectRun, requestRunChanges, resumeRun } from "../runs/decisions.js";
import { applyRun, undoRun } from "../runs/drive.js";
import { attemptOf, findRun } from "../runs/runs.js";
import { type RunView, runView } from "../runs/views.js";
import { createTask, type TaskRequest } from "../tasks/task.js";
import { possibleActions, refusalOf } from "./actions.js";
import type { Background } from "./background.js";
import { getRepository, inRepository, repositoryId, requireOwnCheckout, type Sources } from "./repositories.js";

export interface ServerContext {
  app: App;
  grants: ServerGrants & Sources;
  background: Background;
}

export type ServerRunView = RunView & { repository_id: string };

export const serverRunView = (run: RunView): ServerRunView => ({ ...run, repository_id: repositoryId(run.repository) });

/** With the built-in model if the server may use one, and otherwise as a plan. */
export async function startTask(
  serverContext: ServerContext,
  repository: string,
  request: TaskRequest,
): Promise<string> {
  const { grants: server, background } = serverContext;
  const app = await inRepository(serverContext.app, server, repository);
  const agent = request.agent?.toLowerCase() ?? (request.replay ? "replay" : server.live_provider ? "model" : "none");
  const grants = grantsFor(server, {
    ...request.grants,
    allow_new_dependencies: request.proof?.allow_new_dependencies,
  });
  if (grants.apply) await requireOwnCheckout(app, app.folder);
  const needsProvider = !["none", "replay"].includes(agent) || Boolean(request.auditor ?? request.reviewer);
  requireGrants(server, { live_provider: needsProvider && !request.dryRun });
  // Unless the request insists, a patch with no bound on what it may change waits for a person.
  grants.run = request.grants?.run ?? (grants.run && grants.write.length > 0 && agent !== "none");
  const proof = { ...request.proof, sandbox: server.sandbox };
  const { run_id } = await createTask(app, { ...request, agent, grants, proof });
  await background.adopt(run_id);
  return run_id;
}

/** Without `--run`, the patch waits for approval. */
export async function startVerification(
  serverContext: ServerContext,
  repository: string,
  request: VerifyRequest,
): Promise<string> {
  const { grants: server, background } = serverContext;
  const { allow_new_dependencies } = request.proof ?? {};
  const { write, run } = grantsFor(server, { write: request.allowWrite, allow_new_dependencies });
  const { run_id } = await createVerification(await inRepository(serverContext.app, server, repository), {
    ...request,
    allowWrite: write,
    awaitApproval: !run,
    proof: { ...request.proof, sandbox: server.sandbox },
  });
  await background.adopt(run_id);
  return run_id;
}

/** A new run of a stored patch without some of its hunks, on the same base and under the same terms of proof. */
export async function startWithoutHunks(
  { app, grants: server, background }: ServerContext,
  name: string,
  { attempt, drop }: { attempt?: number; drop: readonly HunkIndex[] },
): Promise<string> {
  const stored = await findRun(app, name);
  const { id, spec } = stored.run;
  const patch = dropHunks(await app.store.blobs.get(attemptOf(stored, attempt).patch_sha256), drop);
  const { allow_new_dependencies } = spec.proof;
  const { write, run } = grantsFor(server, { write: spec.grants.write, allow_new_dependencies });
  const request = {
    patch,
    pinned: spec.base,
    base: spec.base.commit,
    title: `run ${id.slice(0, 8)} without ${plural(drop.length, "hunk")}`,
    allowWrite: write,
    awaitApproval: !run,
    proof: { ...spec.proof, sandbox: server.sandbox },
  };
  const { run_id } = await createVerification({ ...app, folder: spec.repository }, request);
  await background.adopt(run_id);
  return run_id;
}

const USE_CASES: Record<Action, (app: App, id: string, decision: Decision) => Promise<RunView>> = {
  approve: approveRun,
  reject: rejectRun,
  "request-changes": (app, id, decision) => requestRunChanges(app, id, { ...decision, note: decision.note ?? "" }),
  pause: pauseRun,
  resume: (app, id, { note }) => resumeRun(app, id, { note, now: true }),
  cancel: cancelRun,
  apply: applyRun,
  undo: undoRun,
};

/** One patch can wait at several gates, so a decision may also name the state that the person saw. */
export async function act(
  serverContext: ServerContext,
  name: string,
  action: Action,
  decision: Decision & { state?: State },
): Promise<string> {
  const { app, grants, background } = serverContext;
  const stored = await findRun(app, name);
  const { id } = stored.run;
  const seen = decision.patch_sha256?.toLowerCase();
  if (seen !== undefined && seen !== stored.attempts.at(-1)?.patch_sha256) {
    throw new UserError("stale-patch", `Run ${id} has another patch than the one named.`, "Read the new one first.");
  }
  if (decision.state !== undefined && decision.state !== stored.run.state) {
    throw new UserError(
      "run-changed",
      `Run ${id} is ${stored.run.state} by now, so nothing was done.`,
      "Read it again.",
    );
  }
  const refusal = await refusalOf(app, grants, stored, action);
  if (refusal) throw refusal;
  const { state } = await USE_CASES[action](app, id, decision);
  if (isWorking(state)) await background.adopt(id);
  return id;
}

export interface OfferedAction {
  action: Action;
  /** Why this server may not do it. */
  refusal: Notice | null;
}

export async function offersFor({ app, grants, background }: ServerContext, name: string) {
  const stored = await findRun(app, name);
  const { id } = stored.run;
  const isQueued = (await background.hasAdopted(id)) && !(await refusalOf(app, grants, stored, "resume"));
  const actions = possibleActions(stored, isQueued || (await app.store.leases.isHeld(leaseOfRun(id))));
  const offer = async (action: Action): Promise<OfferedAction> => {
    return { action, refusal: (await refusalOf(app, grants, stored, action))?.notice ?? null };
  };
  return { run_id: id, actions: await Promise.all(actions.map(offer)) };
}

/** Also the checkouts that only the command line has used. */
export async function repositoriesWithRuns(app: App): Promise<{ id: string; path: string }[]> {
  return (await app.store.runs.repositories()).map((path) => ({ id: repositoryId(path), path }));
}

async function pathOfRepository(app: App, id: string): Promise<string> {
  return ((await repositoriesWithRuns(app)).find((each) => each.id === id) ?? (await getRepository(app, id))).path;
}

/** Newest first, with the repository named by its ID. `next` is the `before` of the following page. */
export async function pageOfRuns(app: App, query: RunFilter): Promise<{ runs: ServerRunView[]; next: string | null }> {
  const repository = query.repository === undefined ? undefined : await pathOfRepository(app, query.repository);
  const found = await app.store.runs.list({ ...query, repository, limit: query.limit + 1 });
  const runs = found.slice(0, query.limit).map((stored) => serverRunView(runView(stored)));
  return { runs, next: found.length > query.limit ? (runs.at(-1)?.run_id ?? null) : null };
}
