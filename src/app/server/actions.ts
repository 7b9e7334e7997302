// What a person can do to a run through a server, and whether the server's grants reach that far.
import { UserError } from "../../core/errors.js";
import { pathMatcher } from "../../core/paths.js";
import { ACTIONS, type Action } from "../../core/review.js";
import { requireGrants, type ServerGrants, type Wanted } from "../../core/server-grants.js";
import { needsSettling } from "../../core/status.js";
import { awaitsPerson, mayReject } from "../../run/decisions.js";
import { implementerOf } from "../../run/step.js";
import { canMove, isWorking } from "../../run/transitions.js";
import type { StoredRun } from "../../store/runs.js";
import type { App } from "../app.js";
import { allowedCheckout } from "./allowed-paths.js";
import { requireOwnCheckout } from "./repositories.js";

/** `isTended`: some process works on the run, or will. */
export function possibleActions({ run, attempts }: StoredRun, isTended: boolean): Action[] {
  const last = attempts.at(-1);
  const possible: Record<Action, boolean> = {
    approve: awaitsPerson(run),
    reject: mayReject(run),
    "request-changes": awaitsPerson(run) && last !== undefined && implementerOf(run, last) !== undefined,
    pause: canMove(run.state, "PAUSED_HUMAN_DECISION"),
    resume: isWorking(run.state) ? !isTended : run.resume_state !== undefined && !(last && needsSettling(last)),
    cancel: canMove(run.state, "CANCELLED"),
    apply: canMove(run.state, "APPLYING") && !run.spec.fake,
    undo: canMove(run.state, "UNDOING"),
  };
  return ACTIONS.filter((action) => possible[action]);
}

/** The grants that the work after an action may use. Stopping a run needs none, and neither does a plan. */
function wantedFor(action: Action, { run, attempts }: StoredRun, server: ServerGrants): Wanted {
  const { grants, proof, supplied_sha256, implementer, arms } = run.spec;
  const { allow_new_dependencies } = proof;
  const last = attempts.at(-1);
  const mayWrite = pathMatcher(server.write);
  const outside = last?.changed_files.find((path) => !mayWrite(path));
  if (action === "undo") return { apply: true };
  if (action === "apply") return { apply: true, write: outside ? [outside] : undefined, allow_new_dependencies };
  if (action === "reject" || action === "pause" || action === "cancel") return {};
  if (action === "approve" && run.state === "READY_FOR_HUMAN_REVIEW") return {};
  if (!implementer && !supplied_sha256 && !arms) return {};
  const whole = { ...grants, max_seconds: undefined, allow_new_dependencies };
  if (!supplied_sha256 || !last) return whole;
  // No other patch can follow a supplied one, so once a person has approved it nothing runs unasked.
  const isApproved = action === "approve" || last.approved_at !== undefined || last.accepted_at !== undefined;
  return { ...whole, write: outside ? grants.write : undefined, run: grants.run && !isApproved };
}

/** Why the server may not do this, if it may not. The same for runs of its own and for those of the command line. */
export async function refusalOf(
  app: App,
  server: ServerGrants,
  stored: StoredRun,
  action: Action,
): Promise<UserError | undefined> {
  const wanted = wantedFor(action, stored, server);
  try {
    if (wanted.apply) await requireOwnCheckout(app, stored.run.spec.repository);
    requireGrants(server, wanted);
    if (wanted.apply) await allowedCheckout(stored.run.spec.repository, server.paths);
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}
