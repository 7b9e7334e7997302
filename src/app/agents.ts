import { type Agent, type Critic, DEFAULT_AGENT_SECONDS, type Desk, type Implementer } from "../agents/agent.js";
import { observed } from "../agents/readiness.js";
import { UserError } from "../core/errors.js";
import type { Analysis } from "../core/plan.js";
import { type AgentChoice, type Grants, NO_GRANTS, type RunSpec, StepFailure } from "../core/run.js";
import { candidateFor, openModel, type Role } from "./agent-candidates.js";
import { routeAgent } from "./agent-roster.js";
import type { App } from "./app.js";

type Terms = Pick<RunSpec, "grants"> & Partial<Pick<RunSpec, "proof">>;

async function openAgent(app: App, choice: AgentChoice, role: Role, { grants, proof }: Terms): Promise<Agent> {
  const candidate = candidateFor(app, choice);
  await candidate.checkGrants(grants, role);
  await candidate.inspect();
  const agent = await candidate.open(choice.timeout_seconds ?? DEFAULT_AGENT_SECONDS, proof?.sandbox);
  return observed(agent, app.store.notes, candidate);
}

/** Throws a `UserError` if the run's grants or the user's settings do not allow its agent. */
export function openImplementer(app: App, spec: Terms & Pick<RunSpec, "implementer">): Promise<Implementer> {
  return openAgent(app, spec.implementer ?? { name: "none" }, "implementer", spec);
}

/** Throws a `UserError` if the run's grants or the user's settings do not allow this auditor or reviewer. */
export function openCritic(app: App, choice: AgentChoice, spec: Terms): Promise<Critic> {
  return openAgent(app, choice, "critic", spec);
}

/** Turns `auto` into an agent that these grants allow, or throws a `UserError`. Any other choice is returned as it is. */
export async function resolveAgent(
  app: App,
  choice: AgentChoice,
  grants: Grants,
  role: Role = "implementer",
): Promise<AgentChoice> {
  if (choice.name !== "auto") return choice;
  const { outcome, agent, reason, hint } = await routeAgent(app, { grants, role });
  if (!agent)
    throw new UserError(outcome === "NO_AGENT" ? "no-agent" : "not-authorized", `${outcome}: ${reason}`, hint);
  app.progress(`${outcome}: ${reason}`);
  return { ...choice, name: agent };
}

export interface AnalysisRequest {
  task: string;
  grants?: Partial<Grants>;
  retrievalLimit?: number;
}

/** Holds the ceiling for work that is not a run, and so records nothing. */
function unrecordedCalls({ max_cost_usd, unmetered }: Grants): Desk["call"] {
  let left = max_cost_usd;
  return async (_name, reserve, perform) => {
    if (reserve > Math.max(0, left) && !unmetered) {
      throw new UserError("not-granted", `The analysis may cost $${reserve.toFixed(4)}.`, "Raise --max-cost-usd.");
    }
    const { reply, cost_usd } = await perform();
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
  const { currentTrees, openTrees } = await import("./workspace.js");
  const { analyse, retrieve } = await import("../agents/model/analyse.js");
  await using trees = await openTrees(app);
  const { commit, working: tree } = await currentTrees(trees);
  const retriever = await (await import("./search.js")).openRetriever(app, trees, tree, { base: { commit }, grants });
  const desk = { trees, tree, retriever, call: unrecordedCalls(grants), progress: app.progress, signal: app.signal };
  const brief = { task, allowed_paths: [], expect_fix: [], retrieval_limit: retrievalLimit };
  try {
    return await analyse(await openModel(app, DEFAULT_AGENT_SECONDS), desk, brief, await retrieve(brief, desk));
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    throw new UserError(
      "provider-failed",
      error.message,
      error.failureClass === "RETRYABLE_QUOTA" ? "Try again later." : error.hint,
    );
  }
}
