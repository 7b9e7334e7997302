// Which agent `auto` picks: a pure function of what is installed, allowed and known.
import type { Notice } from "../core/errors.js";

/** `UNTRIED` is installed, with a credential, and with no recent run to show whether that works. */
export type Readiness = "NOT_INSTALLED" | "NOT_CONFIGURED" | "UNTRIED" | "READY" | "USAGE_LIMITED" | "AUTH_FAILED";

export interface AgentStatus {
  name: string;
  readiness: Readiness;
  /** Where its credential is, or what it lacks. */
  detail: string;
  /** When a readiness that a run observed stops counting. */
  expires_at: string | null;
  /** Whether `auto` may pick it. */
  authorized: boolean;
  preferred: boolean;
  /** Whether RepoPilot's tests run the real program. */
  verified: boolean;
}

export interface Route {
  outcome: "SELECTED" | "NOT_AUTHORIZED" | "NO_AGENT";
  agent: string | null;
  reason: string;
  hint: string;
}

/** `refusals` are what the grants say against each agent that they do not allow. */
export function route(agents: readonly AgentStatus[], refusals: ReadonlyMap<string, Notice> = new Map()): Route {
  const rank = ({ preferred, readiness }: AgentStatus) => 2 * Number(preferred) + Number(readiness === "READY");
  const usable = agents
    .filter(({ readiness }) => readiness === "READY" || readiness === "UNTRIED")
    .sort((a, b) => rank(b) - rank(a));
  const authorized = usable.filter((agent) => agent.authorized);
  const chosen = authorized.find(({ name }) => !refusals.has(name));
  if (chosen) {
    const why = chosen.preferred
      ? "preferred"
      : chosen.readiness === "READY"
        ? "authorized, and worked recently"
        : "the first that is authorized and usable";
    return { outcome: "SELECTED", agent: chosen.name, reason: `${chosen.name} is ${why}.`, hint: "" };
  }
  const refusal = authorized[0] && refusals.get(authorized[0].name);
  if (refusal) return { outcome: "NOT_AUTHORIZED", agent: null, reason: refusal.message, hint: refusal.hint };
  if (usable[0]) {
    const reason = `No usable agent is authorized. Usable: ${usable.map(({ name }) => name).join(", ")}.`;
    return {
      outcome: "NOT_AUTHORIZED",
      agent: null,
      reason,
      hint: `Run \`repopilot agents authorize ${usable[0].name}\`.`,
    };
  }
  const reason = `No agent is usable: ${agents.map(({ name, readiness }) => `${name} is ${readiness}`).join(", ")}.`;
  return { outcome: "NO_AGENT", agent: null, reason, hint: "`repopilot agents list` says what each one lacks." };
}
