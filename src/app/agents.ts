import type { Agent, Critic, Desk, Implementer } from "../agents/agent.js";
import { type ModelSettings, modelSettings } from "../agents/model/settings.js";
import { UserError } from "../core/errors.js";
import type { Analysis } from "../core/plan.js";
import { type AgentChoice, type Grants, NO_GRANTS, type RunSpec } from "../core/run.js";
import type { App } from "./app.js";

type Terms = Pick<RunSpec, "grants"> & Partial<Pick<RunSpec, "proof">>;

function grantedModel({ env }: App, grants: Grants): ModelSettings {
  if (!grants.live_provider) {
    throw new UserError(
      "not-granted",
      "--agent model sends code to a model.",
      "Allow that with --allow-live-provider.",
    );
  }
  const settings = modelSettings(env);
  if (settings.price || grants.unmetered) return settings;
  const hint =
    "Set REPOPILOT_MODEL_PRICE to dollars per million tokens in and out (such as 3,15), or pass --unmetered.";
  throw new UserError(
    "not-granted",
    `The price of ${settings.model} is not known, so no cost ceiling can be held.`,
    hint,
  );
}

async function openAgent(app: App, choice: AgentChoice | undefined, { grants }: Terms): Promise<Agent> {
  if (choice?.name !== "model") {
    throw new UserError(
      "unknown-agent",
      `There is no agent called "${choice?.name}".`,
      "Choose one of: none, replay, model.",
    );
  }
  const settings = grantedModel(app, grants);
  return (await import("../agents/model/agent.js")).modelAgent(settings);
}

/** Throws a `UserError` if the run's grants or the user's settings do not allow its agent. */
export function openImplementer(app: App, spec: Terms & Pick<RunSpec, "implementer">): Promise<Implementer> {
  return openAgent(app, spec.implementer, spec);
}

/** Throws a `UserError` if the run's grants or the user's settings do not allow this auditor or reviewer. */
export function openCritic(app: App, choice: AgentChoice, spec: Terms): Promise<Critic> {
  return openAgent(app, choice, spec);
}

/** Turns `auto` into an agent that these grants allow, or throws a `UserError`. Any other choice is returned as it is. */
export async function resolveAgent(app: App, choice: AgentChoice, grants: Grants): Promise<AgentChoice> {
  if (choice.name !== "auto") return choice;
  grantedModel(app, grants);
  return { ...choice, name: "model" };
}

export interface AnalysisRequest {
  task: string;
  grants?: Partial<Grants>;
  retrievalLimit?: number;
}

/** A model's reading of a task, from the files as they are now. No run is stored. */
export async function analyzeTask(
  app: App,
  { task, grants: given, retrievalLimit = 8 }: AnalysisRequest,
): Promise<Analysis> {
  const grants = { ...NO_GRANTS, ...given };
  const settings = grantedModel(app, grants);
  const { currentTrees, openTrees } = await import("./workspace.js");
  await using trees = await openTrees(app);
  const { commit, working: tree } = await currentTrees(trees);
  const retriever = await (await import("./search.js")).openRetriever(app, trees, tree, { base: { commit }, grants });
  let left = grants.max_cost_usd;
  const call: Desk["call"] = async (_name, reserve, perform) => {
    if (reserve > left && !grants.unmetered)
      throw new UserError("not-granted", `The analysis may cost $${reserve.toFixed(4)}.`, "Raise --max-cost-usd.");
    const { reply, cost_usd } = await perform();
    left -= cost_usd;
    return reply;
  };
  const desk = { trees, tree, retriever, call, progress: app.progress, signal: app.signal };
  const { askForAnalysis, gather } = await import("../agents/model/agent.js");
  return await askForAnalysis(
    settings,
    desk,
    await gather({ task, allowed_paths: [], expect_fix: [], retrieval_limit: retrievalLimit }, desk),
  );
}
