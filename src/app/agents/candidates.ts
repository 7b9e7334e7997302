// From an agent's name to what this machine has of it, and what the grants say about that.
import type { Agent } from "../../agents/agent.js";
import { pricingOf } from "../../agents/model/prices.js";
import type { Model } from "../../agents/model/request.js";
import { modelSettings } from "../../agents/model/settings.js";
import { extraPaths, extraVariables, type Installation } from "../../agents/providers/agent-sandbox.js";
import { extraHosts, networkFor } from "../../agents/providers/network/allowed.js";
import { upstreamsOf } from "../../agents/providers/network/upstream.js";
import { findProgram, locateProgram } from "../../agents/providers/program.js";
import type { Provider } from "../../agents/providers/provider.js";
import { providerFor, providers } from "../../agents/providers/providers.js";
import { programHash, type Subject } from "../../agents/readiness.js";
import { retriesOf } from "../../agents/retry.js";
import { UserError } from "../../core/errors.js";
import { hashJson } from "../../core/hash.js";
import type { AgentChoice, Grants } from "../../core/run.js";
import { openSandbox } from "../../sandbox/sandboxes.js";
import type { App } from "../app.js";

export type AgentRole = "implementer" | "critic";

export interface Candidate extends Subject {
  /** Where its credential is. Starts nothing, and throws a `UserError` if it is not installed or has none. */
  inspect(): Promise<string>;
  /** Throws a `UserError` if these grants do not allow it this role. */
  checkGrants(grants: Grants, role: AgentRole): Promise<void>;
  open(seconds: number, grants: Grants, sandbox?: string): Promise<Agent>;
}

const notGranted = (message: string, hint: string) => new UserError("not-granted", message, hint);

export async function openModel({ env }: App, seconds: number): Promise<Model> {
  const settings = modelSettings(env);
  return { ...settings, seconds, retries: retriesOf(env), pricing: (await pricingOf(settings)) ?? (() => 0) };
}

function modelCandidate(app: App): Candidate {
  return {
    name: "model",
    async fingerprint() {
      const { baseUrl, model } = modelSettings(app.env);
      return hashJson([baseUrl, model]);
    },
    async inspect() {
      const { model, baseUrl } = modelSettings(app.env);
      return `${model} at ${new URL(baseUrl).host}`;
    },
    async checkGrants(grants) {
      if (!grants.live_provider)
        throw notGranted("The built-in agent sends code to a model.", "Allow that with --allow-live-provider.");
      const settings = modelSettings(app.env);
      if (grants.unmetered) return;
      const pricing = await pricingOf(settings);
      if (!pricing) {
        const hint =
          "Set REPOPILOT_MODEL_PRICE to dollars per million tokens in and out (such as 3,15), or pass --unmetered.";
        throw notGranted(`The price of ${settings.model} is not known, so no cost ceiling can be held.`, hint);
      }
      // A price of the user's own is checked call by call.
      if (!settings.price && grants.max_cost_usd === 0 && pricing(1, 1) > 0) throw needsMoney(settings.model);
    },
    open: async (seconds) => (await import("../../agents/model/agent.js")).modelAgent(await openModel(app, seconds)),
  };
}

function needsMoney(name: string): UserError {
  return notGranted(
    `${name} costs money, and none is allowed.`,
    "Set a ceiling with --max-cost-usd, or pass --unmetered.",
  );
}

function notInstalled({ argv }: Provider): UserError {
  return new UserError(
    "not-installed",
    `${argv[0]} is not installed.`,
    "Install it and put it on PATH, or choose another agent.",
  );
}

export async function install({ env: user }: App, provider: Provider, sandbox?: string): Promise<Installation> {
  const program = await locateProgram(provider, user);
  if (!program) throw notInstalled(provider);
  const login = await provider.login(user);
  return {
    name: provider.name,
    program: { ...program, paths: [...program.paths, ...extraPaths(user)] },
    login: { ...login, env: { ...extraVariables(user), ...login.env } },
    sandbox: await openSandbox(sandbox),
    user,
    upstreams: upstreamsOf(user),
  };
}

function providerCandidate(app: App, provider: Provider): Candidate {
  const { name, argv, isMetered, loginHint } = provider;
  const isKnown = providers.includes(provider);
  const find = () => findProgram(argv[0] ?? "", app.env);
  return {
    name: isKnown ? name : `command ${name}`,
    async fingerprint() {
      const path = isKnown && (await find());
      return path ? programHash(app.store.notes, path) : hashJson(argv);
    },
    async inspect() {
      if (!isKnown) return "its own command";
      if (!(await find())) throw notInstalled(provider);
      const source = (await provider.login(app.env)).source ?? Object.keys(extraVariables(app.env))[0];
      if (source) return `credential: ${source}`;
      throw new UserError("no-key", `${name} has no credential that RepoPilot can find.`, loginHint);
    },
    async checkGrants(grants, role) {
      if (!grants.live_provider)
        throw notGranted(`${name} is an agent that uses the network.`, "Allow that with --allow-live-provider.");
      if (role === "implementer" && !grants.run) {
        throw notGranted(
          `${name} runs code as it works.`,
          "Allow that with --run and --allow-write, or use --agent model.",
        );
      }
      if (grants.unmetered) return;
      if (!isMetered)
        throw notGranted(`${name} cannot hold a cost ceiling.`, "Pass --unmetered to use it without one.");
      if (grants.max_cost_usd === 0) throw needsMoney(name);
    },
    async open(seconds, { agent_hosts = [] }, sandbox) {
      const installation = await install(app, provider, sandbox);
      const network = networkFor(provider, installation.login, [...agent_hosts, ...extraHosts(app.env)]);
      const setup = { provider, installation, network, seconds, retries: retriesOf(app.env) };
      return (await import("../../agents/providers/agent.js")).providerAgent(setup);
    },
  };
}

export function candidateFor(app: App, choice: AgentChoice): Candidate {
  const name = choice.name.toLowerCase();
  return name === "model" ? modelCandidate(app) : providerCandidate(app, providerFor({ ...choice, name }, app.env));
}
