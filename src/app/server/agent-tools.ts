// The use cases as an MCP client has them: within the server's grants, and with no way to approve or apply.
import { resolve } from "node:path";
import { UserError } from "../../core/errors.js";
import { type ProofRequest, proofRequestIn } from "../../core/proof-options.js";
import { grantsFor, requireGrants, type ServerGrants } from "../../core/server-grants.js";
import type { App } from "../app.js";
import { createVerification } from "../proofs/verify.js";
import { cancelRun } from "../runs/decisions.js";
import { driveRun } from "../runs/drive.js";
import { getRun } from "../runs/runs.js";
import type { RunView } from "../runs/views.js";
import { createTask } from "../tasks/task.js";
import { allowedCheckout, isAllowedPath } from "./allowed-paths.js";
import type { Background } from "./background.js";

export interface ToolHost {
  app: App;
  grants: ServerGrants;
  background: Pick<Background, "adopt" | "progressOf">;
}

interface InRepository {
  repository?: string;
}

type Asked = InRepository & ProofRequest<"mcp">;

/** The checkout that a call names. If it names none: the server's own folder, or else its only allowed one. */
export async function inCheckout({ app, grants: { paths } }: ToolHost, { repository }: InRepository): Promise<App> {
  const usual = paths.length !== 1 || (await isAllowedPath(app.folder, paths)) ? app.folder : paths[0];
  return { ...app, folder: await allowedCheckout(resolve(app.folder, repository ?? usual ?? "."), paths) };
}

/** The caller can make a proof stricter. What would loosen it comes from the server's flags alone. */
function proofOf({ sandbox, allow_new_dependencies }: ServerGrants, request: Asked) {
  const asked = proofRequestIn("mcp", request);
  return { ...asked, sandbox, allow_new_dependencies, require_fix: asked.require_fix || undefined };
}

/** A run whose caller gave up is cancelled, since nobody was told its ID. */
async function driveForCaller(app: App, { run_id }: RunView): Promise<RunView> {
  try {
    return await driveRun(app, run_id);
  } catch (error) {
    if (app.signal.aborted) await cancelRun(app, run_id);
    throw error;
  }
}

function stoppedShort({ run_id, state, stop_reason, stop_hint }: RunView): UserError {
  const message = `Run ${run_id} is ${state}. ${stop_reason ?? ""}`.trim();
  return new UserError("run-stopped", message, stop_hint ?? "get_run shows it.");
}

export async function planTask(host: ToolHost, request: InRepository & { task: string }) {
  const app = await inCheckout(host, request);
  const run = await driveForCaller(app, await createTask(app, { task: request.task, dryRun: true }));
  if (!run.plan) throw stoppedShort(run);
  return { run_id: run.run_id, base_commit: run.base_commit, ...run.plan };
}

export async function verifyPatch(host: ToolHost, request: Asked & { patch?: string; revision?: string }) {
  requireGrants(host.grants, { run: true });
  const app = await inCheckout(host, request);
  const created = await createVerification(app, {
    patch: request.patch === undefined ? undefined : Buffer.from(request.patch),
    revision: request.revision,
    allowWrite: host.grants.write,
    proof: proofOf(host.grants, request),
  });
  const run = await driveForCaller(app, created);
  const attempt = run.attempts[0];
  if (!attempt?.verdict) throw stoppedShort(run);
  return attempt;
}

export async function startRun(
  host: ToolHost,
  request: Asked & { task: string; agent: string; allow_write?: string[]; include_uncommitted?: boolean },
): Promise<RunView> {
  const grants = grantsFor(host.grants, { live_provider: true, write: request.allow_write });
  const run = await createTask(await inCheckout(host, request), {
    task: request.task,
    agent: request.agent,
    // A patch with no bound on what it may change waits for a person.
    grants: { ...grants, run: grants.run && grants.write.length > 0 },
    proof: proofOf(host.grants, request),
    includeUncommitted: request.include_uncommitted,
  });
  await host.background.adopt(run.run_id);
  return run;
}

/** The store is shared by all of a person's checkouts; a client sees only the runs of those it was given. */
export async function getAllowedRun(host: ToolHost, name: string): Promise<RunView> {
  const run = await getRun(host.app, name);
  if (await isAllowedPath(run.repository, host.grants.paths)) return run;
  throw new UserError(
    "not-granted",
    `Run ${name} belongs to a checkout that this server was not given.`,
    "Start the server again with --allow-path.",
  );
}
