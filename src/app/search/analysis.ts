import { type AgentContext, ChargedFailure, DEFAULT_AGENT_SECONDS } from "../../agents/agent.js";
import { UserError } from "../../core/errors.js";
import type { Analysis } from "../../core/plan.js";
import { type Grants, NO_GRANTS, StepFailure } from "../../core/run.js";
import { candidateFor, openModel } from "../agents/candidates.js";
import type { App } from "../app.js";
import { currentTrees, openTrees } from "../runs/workspace.js";
import { openRetriever } from "./search.js";

export interface AnalysisRequest {
  task: string;
  grants?: Partial<Grants>;
  retrievalLimit?: number;
}

/** Holds the ceiling for work that is not a run, and so records nothing. */
function unrecordedCalls({ max_cost_usd, unmetered }: Grants): AgentContext["call"] {
  let left = max_cost_usd;
  return async (_name, reserve, perform) => {
    if (reserve > Math.max(0, left) && !unmetered) {
      throw new UserError("not-granted", `The analysis may cost $${reserve.toFixed(4)}.`, "Raise --max-cost-usd.");
    }
    const { reply, cost_usd } = await perform().catch((error) => {
      left -= error instanceof ChargedFailure ? error.charge.cost_usd : reserve;
      throw error;
    });
    left -= cost_usd;
    return reply;
  };
}

/** A model's reading of a task, from the files as they are now. No run is stored, and every failure is a `UserError`. */
export async function analyzeTask(
  app: App,
  { task, retrievalLimit = 8, ...request }: AnalysisRequest,
): Promise<Analysis> {
  if (task.trim() === "") throw new UserError("bad-usage", "The task is empty.", "Say what should change.");
  const grants = { ...NO_GRANTS, ...request.grants };
  await candidateFor(app, { name: "model" }).checkGrants(grants, "critic");
  const { analyse, retrieve } = await import("../../agents/model/analyse.js");
  await using trees = await openTrees(app);
  const { commit, working: tree } = await currentTrees(trees);
  const retriever = await openRetriever(app, trees, tree, { base: { commit }, grants });
  const context = { trees, tree, retriever, call: unrecordedCalls(grants), progress: app.progress, signal: app.signal };
  const patchRequest = { task, allowed_paths: [], expect_fix: [], retrieval_limit: retrievalLimit };
  try {
    return await analyse(
      await openModel(app, DEFAULT_AGENT_SECONDS),
      context,
      patchRequest,
      await retrieve(patchRequest, context),
    );
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    throw new UserError(
      "provider-failed",
      error.message,
      error.failureClass === "RETRYABLE_QUOTA" ? "Try again later." : error.hint,
    );
  }
}
