// What `do` and `start` share on the way from a request to a stored run.
import type { UserError } from "../../core/errors.js";
import type { AgentChoice, Base, RunSpec } from "../../core/run.js";
import type { Trees } from "../../git/trees.js";
import { openSandbox } from "../../sandbox/sandboxes.js";
import { openCritic, openImplementer, resolveAgent } from "../agents/open.js";
import type { App } from "../app.js";
import { currentTrees } from "./workspace.js";

/** A file that came with a request. */
export interface GivenFile {
  name: string;
  bytes: Uint8Array;
}

/** The files as they are now. With `ifUncommitted`, uncommitted changes are refused with that error. */
export async function pinBase(app: App, trees: Trees, ifUncommitted?: UserError): Promise<Base> {
  const { commit, committed, working } = await currentTrees(trees);
  if (working === committed) return { commit };
  if (ifUncommitted) throw ifUncommitted;
  return { commit, uncommitted_sha256: await app.store.blobs.put(await trees.diff(committed, working)) };
}

async function castImplementer(app: App, spec: RunSpec, choice: AgentChoice): Promise<AgentChoice> {
  const implementer = await resolveAgent(app, choice, spec.grants);
  if (!app.queue) await openImplementer(app, { ...spec, implementer });
  return implementer;
}

async function castCritic(app: App, spec: RunSpec, choice?: AgentChoice): Promise<AgentChoice | undefined> {
  if (!choice) return undefined;
  const critic = await resolveAgent(app, choice, spec.grants, "critic");
  if (!app.queue) await openCritic(app, critic, spec);
  return critic;
}

/**
 * Turns `auto` into a name, and refuses now what would fail when its turn comes. With `--queue`, the agents and the
 * sandbox are the workers' to have.
 */
export async function prepareSpec(app: App, spec: RunSpec): Promise<RunSpec> {
  const { implementer, arms, supplied_sha256 } = spec;
  if (spec.grants.run && !app.queue) await openSandbox(spec.proof.sandbox);
  for (const { agent } of arms ?? []) if (agent) await castImplementer(app, spec, agent);
  return {
    ...spec,
    implementer: implementer && !arms && !supplied_sha256 ? await castImplementer(app, spec, implementer) : implementer,
    auditor: await castCritic(app, spec, spec.auditor),
    reviewer: await castCritic(app, spec, spec.reviewer),
  };
}
