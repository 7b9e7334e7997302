// The `agents` commands: what this machine has, and which of it `auto` may pick.
import { openAgentSandbox } from "../../agents/providers/agent-sandbox.js";
import { crashOf, type Provider } from "../../agents/providers/provider.js";
import { providers } from "../../agents/providers/providers.js";
import { forgetObservation, observationOf } from "../../agents/readiness.js";
import { type AgentStatus, type Route, route } from "../../agents/route.js";
import { messageOf, type Notice, UserError } from "../../core/errors.js";
import type { Grants } from "../../core/run.js";
import { firstLine } from "../../core/text.js";
import type { App } from "../app.js";
import { type AgentRole, candidateFor, install } from "./candidates.js";

export type { AgentStatus, Route };

const AUTHORIZATIONS = "agent-authorizations";
const PROBE_SECONDS = 60;
const NAMES = [...providers.map(({ name }) => name), "model"];

function userErrorOnly(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

async function statusOf(app: App, name: string): Promise<AgentStatus> {
  const candidate = candidateFor(app, { name });
  const found = await candidate.inspect().catch(userErrorOnly);
  const seen = typeof found === "string" ? await observationOf(app.store.notes, candidate) : undefined;
  const authorization = await app.store.notes.get<{ preferred: boolean }>(AUTHORIZATIONS, name);
  return {
    name,
    ...(typeof found === "string"
      ? { readiness: seen?.readiness ?? "UNTRIED", detail: found }
      : found.code === "not-installed"
        ? { readiness: "NOT_INSTALLED", detail: "not on PATH" }
        : { readiness: "NOT_CONFIGURED", detail: `${found.message} ${found.hint}` }),
    expires_at: seen?.expires_at ?? null,
    authorized: authorization !== undefined,
    preferred: authorization?.preferred ?? false,
    verified: providers.find((provider) => provider.name === name)?.isVerified ?? true,
  };
}

/** Starts no program and calls no model. */
export function listAgents(app: App): Promise<AgentStatus[]> {
  return Promise.all(NAMES.map((name) => statusOf(app, name)));
}

/** Without `terms`, grants are no obstacle. */
export async function routeAgent(app: App, terms?: { grants: Grants; role: AgentRole }): Promise<Route> {
  const refusals = new Map<string, Notice>();
  for (const name of NAMES) {
    const refusal =
      terms && (await candidateFor(app, { name }).checkGrants(terms.grants, terms.role).catch(userErrorOnly));
    if (refusal) refusals.set(name, refusal.notice);
  }
  return route(await listAgents(app), refusals);
}

function knownName(given: string): string {
  const name = given.toLowerCase();
  if (NAMES.includes(name)) return name;
  throw new UserError("unknown-agent", `There is no agent called "${given}".`, `Choose one of: ${NAMES.join(", ")}.`);
}

/** Also forgets a failed login or a usage limit, so that the agent is tried again. */
export async function authorizeAgent(app: App, given: string, preferred: boolean): Promise<AgentStatus> {
  const [name, { notes }] = [knownName(given), app.store];
  for (const other of preferred ? (await notes.all(AUTHORIZATIONS)).keys() : []) {
    await notes.set(AUTHORIZATIONS, other, { preferred: false });
  }
  await notes.set(AUTHORIZATIONS, name, { preferred });
  if ((await statusOf(app, name)).readiness !== "READY") await forgetObservation(notes, name);
  return statusOf(app, name);
}

export async function revokeAgent(app: App, given: string): Promise<AgentStatus> {
  const name = knownName(given);
  await app.store.notes.delete(AUTHORIZATIONS, name);
  return statusOf(app, name);
}

export interface AgentProbe {
  name: string;
  ok: boolean;
  /** Its version, or why it did not start. */
  detail: string;
}

async function probeOf(app: App, provider: Provider, sandbox?: string): Promise<AgentProbe> {
  const { name } = provider;
  app.progress(`Starting ${name}`);
  const installation = await install(app, { ...provider, argv: provider.argv.slice(0, 1) }, sandbox);
  const options = { parent: app.temporaryRoot, seconds: PROBE_SECONDS, signal: app.signal };
  await using agentSandbox = await openAgentSandbox({ ...installation, login: { env: {} } }, options);
  try {
    const finish = await agentSandbox.run({ args: ["--version"] });
    return {
      name,
      ok: finish.code === 0,
      detail: finish.code === 0 ? firstLine(finish.stdout) : crashOf(finish).message,
    };
  } catch (error) {
    app.signal.throwIfAborted();
    return { name, ok: false, detail: messageOf(error) };
  }
}

/** Asks each installed program for its version, in the sandbox, with no network and no credential. */
export async function probeAgents(app: App, sandbox?: string): Promise<AgentProbe[]> {
  const probes: AgentProbe[] = [];
  for (const provider of providers) {
    if ((await statusOf(app, provider.name)).readiness !== "NOT_INSTALLED")
      probes.push(await probeOf(app, provider, sandbox));
  }
  return probes;
}
