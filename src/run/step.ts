import type { Critic, Implementer } from "../agents/agent.js";
import type { Retriever } from "../core/plan.js";
import type { AgentChoice, Attempt, Draft, Progress, Run } from "../core/run.js";
import { isAccepted } from "../core/status.js";
import type { Trees } from "../git/trees.js";
import type { ProofContext } from "../proof/prepare.js";
import type { Fence } from "../store/leases.js";
import type { StoredRun } from "../store/runs.js";
import type { Store } from "../store/store.js";
import type { Move } from "./transitions.js";

/** The adapters that a run's steps use. Each is picked when it is first asked for. */
export interface Workspace extends AsyncDisposable {
  store: Store;
  trees: Trees;
  /** The tree of the run's base. */
  base: string;
  proofContext(): Promise<ProofContext>;
  retriever(): Promise<Retriever>;
  implementer(choice: AgentChoice): Promise<Implementer>;
  critic(choice: AgentChoice): Promise<Critic>;
  progress: Progress;
  signal: AbortSignal;
}

export interface StepContext extends StoredRun {
  workspace: Workspace;
  fence: Fence;
  /** The seconds that the run has worked, this step so far included. */
  secondsUsed(): number;
}

/** A step may be cut off and run again, so it changes the run only through the move that it returns. */
export type Step = (context: StepContext) => Promise<Move>;

export function lastAttempt({ run, attempts }: StoredRun): Attempt {
  const attempt = attempts.at(-1);
  if (!attempt) throw new Error(`Run ${run.id} is in ${run.state} without an attempt.`);
  return attempt;
}

/** The last attempt, for the steps that come after its proof. No critic can pass what the tests did not. */
export function provenAttempt(stored: StoredRun): Attempt {
  const { run } = stored;
  const attempt = lastAttempt(stored);
  if (run.spec.fake || isAccepted(attempt)) return attempt;
  throw new Error(`Run ${run.id} reached ${run.state} unproven.`);
}

/** Undefined if the patch was supplied. After a tournament, the arm whose patch went on also corrects it. */
export function implementerOf({ spec }: Run, last: Draft | undefined): AgentChoice | undefined {
  if (spec.arms) return spec.arms.find(({ name }) => name === last?.agent)?.agent;
  return spec.supplied_sha256 ? undefined : spec.implementer;
}

export async function patchedTree(
  { store, trees, base }: Workspace,
  attempt: Pick<Draft, "patch_sha256">,
): Promise<string> {
  return trees.apply(base, await store.blobs.get(attempt.patch_sha256));
}
