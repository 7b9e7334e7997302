import { type Agent, type Critic, DEFAULT_AGENT_SECONDS, type Implementer } from "../../agents/agent.js";
import { observed } from "../../agents/readiness.js";
import { UserError } from "../../core/errors.js";
import type { AgentChoice, Grants, RunSpec } from "../../core/run.js";
import type { App } from "../app.js";
import { type AgentRole, candidateFor } from "./candidates.js";
import { routeAgent } from "./status.js";

type Terms = Pick<RunSpec, "grants"> & Partial<Pick<RunSpec, "proof">>;

async function openAgent(app: App, choice: AgentChoice, role: AgentRole, { grants, proof }: Terms): Promise<Agent> {
  const candidate = candidateFor(app, choice);
  await candidate.checkGrants(grants, role);
  await candidate.inspect();
  const agent = await candidate.open(choice.timeout_seconds ?? DEFAULT_AGENT_SECONDS, grants, proof?.sandbox);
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
  role: AgentRole = "implementer",
): Promise<AgentChoice> {
  if (choice.name !== "auto") return choice;
  const { outcome, agent, reason, hint } = await routeAgent(app, { grants, role });
  if (!agent)
    throw new UserError(outcome === "NO_AGENT" ? "no-agent" : "not-authorized", `${outcome}: ${reason}`, hint);
  app.progress(`${outcome}: ${reason}`);
  return { ...choice, name: agent };
}
