// What `do` is asked, and the requests that contradict themselves or lack a grant.
import { unique } from "../../core/collections.js";
import { UserError } from "../../core/errors.js";
import type { ProofOptions } from "../../core/proof.js";
import type { Grants } from "../../core/run.js";
import type { GivenFile } from "../runs/specs.js";

const MAX_TASK_CHARACTERS = 100_000;

export interface TaskRequest {
  task: string;
  /** Left out, or `none`, gives a plan. */
  agent?: string;
  replay?: GivenFile;
  auditor?: string;
  reviewer?: string;
  /** Agents that each make a patch. */
  tournament?: string[];
  /** Replay proposals or patches, for a tournament without agents. */
  candidates?: GivenFile[];
  grants?: Partial<Grants>;
  proof?: Partial<ProofOptions>;
  reproduce?: boolean;
  dryRun?: boolean;
  includeUncommitted?: boolean;
  maxAttempts?: number;
  retrievalLimit?: number;
}

const refuse = (message: string, hint: string) => new UserError("bad-usage", message, hint);

function checkTournament({ agent, replay, tournament, candidates }: TaskRequest, grants: Grants): void {
  if ([agent ?? replay, tournament, candidates].filter(Boolean).length > 1)
    throw refuse("--agent, --tournament and --candidate each say where patches come from.", "Give one of them.");
  const { length } = tournament ?? candidates ?? [];
  if (length < 2 || length > 3)
    throw refuse(`A tournament has two or three arms, not ${length}.`, "Give --tournament a,b or --candidate twice.");
  const names = tournament?.map((name) => name.toLowerCase()) ?? [];
  if (unique(names).length < names.length || names.some((name) => ["auto", "none", "replay"].includes(name)))
    throw refuse("The arms of --tournament must be different agents, by name.", "`repopilot agents list` shows them.");
  if (!grants.run) throw new UserError("not-granted", "A tournament is decided by running tests.", "Add --run.");
}

function implementerNamed(request: TaskRequest, grants: Grants): string {
  const { agent, replay, tournament, candidates } = request;
  if (tournament || candidates) {
    checkTournament(request, grants);
    return "tournament";
  }
  const name = agent?.toLowerCase() ?? (replay ? "replay" : "none");
  if ((name === "replay") !== (replay !== undefined))
    throw refuse("--agent replay and --replay FILE go together.", "Give both, or neither.");
  return name;
}

/** Where the patch will come from; undefined for a plan. */
export function checkRequest(request: TaskRequest, grants: Grants): string | undefined {
  const { task, dryRun, auditor, reviewer } = request;
  if (task.trim() === "") throw refuse("The task is empty.", "Say what should change.");
  if (task.length > MAX_TASK_CHARACTERS)
    throw refuse(`The task has more than ${MAX_TASK_CHARACTERS} characters.`, "Shorten it.");
  if (dryRun) return undefined;
  const name = implementerNamed(request, grants);
  if (name === "none" && (grants.run || grants.apply || auditor || reviewer))
    throw refuse("No agent is named, so there will be no patch.", "Choose one with --agent.");
  if (request.reproduce && (!grants.run || request.replay || request.candidates))
    throw refuse("--reproduce has an agent write a test, and runs it.", "Give --run, and --agent or --tournament.");
  if (grants.run && grants.write.length === 0) {
    const hint = "Add --allow-write with a file, folder or glob.";
    throw new UserError("not-granted", "--run needs to know what the patch may change.", hint);
  }
  return name === "none" ? undefined : name;
}
