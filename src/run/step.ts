import type { Implementer } from "../agents/agent.js";
import type { Retriever } from "../core/plan.js";
import type { Attempt, Progress } from "../core/run.js";
import type { Trees } from "../git/trees.js";
import type { Lab } from "../proof/prove.js";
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
  lab(): Promise<Lab>;
  retriever(): Promise<Retriever>;
  implementer(): Promise<Implementer>;
  progress: Progress;
  signal: AbortSignal;
}

export interface StepContext extends StoredRun {
  workspace: Workspace;
  fence: Fence;
}

/** A step may be cut off and run again, so it changes the run only through the move that it returns. */
export type Step = (context: StepContext) => Promise<Move>;

export function lastAttempt({ run, attempts }: StoredRun): Attempt {
  const attempt = attempts.at(-1);
  if (!attempt) throw new Error(`Run ${run.id} is in ${run.state} without an attempt.`);
  return attempt;
}

export async function patchedTree({ store, trees, base }: Workspace, attempt: Attempt): Promise<string> {
  return trees.apply(base, await store.blobs.get(attempt.patch_sha256));
}
