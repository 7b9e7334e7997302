// The grants that `serve` and `mcp` are started with.
import { resolve } from "node:path";
import type { Command } from "commander";
import type { ServerGrants } from "../core/server-grants.js";
import { amount, collect, seconds } from "./options.js";

export interface GrantFlags {
  allowPath?: string[];
  allowLiveProvider?: boolean;
  run?: boolean;
  allowWrite?: string[];
  allowNewDependencies?: boolean;
  maxCostUsd: number;
  unmetered?: boolean;
  maxSeconds?: number;
  apply?: boolean;
  sandbox?: string;
}

export function withGrantFlags(command: Command): Command {
  return command
    .option("--allow-path <dir>", "allow the checkouts in and below this folder (repeatable)", collect)
    .option("--allow-live-provider", "allow sending code to a model, or starting an agent")
    .option("--run", "allow running patches in the sandbox without asking")
    .option("--allow-write <path>", "a file, folder or glob that patches may change (repeatable)", collect)
    .option("--allow-new-dependencies", "allow installing the dependencies that a patch declares")
    .option("--max-cost-usd <n>", "allow each run to spend this much", amount, 0)
    .option("--unmetered", "allow a provider whose cost cannot be bounded")
    .option("--max-seconds <n>", "the time that each new run may work for", seconds)
    .option("--apply", "allow applying proven patches to a checkout, and undoing them")
    .option("--sandbox <name>", "bubblewrap, docker or seatbelt (default: the platform's own)");
}

export function serverGrantsOf(flags: GrantFlags): ServerGrants {
  return {
    paths: (flags.allowPath ?? []).map((path) => resolve(path)),
    live_provider: flags.allowLiveProvider ?? false,
    run: flags.run ?? false,
    write: flags.allowWrite ?? [],
    allow_new_dependencies: flags.allowNewDependencies ?? false,
    max_cost_usd: flags.maxCostUsd,
    unmetered: flags.unmetered ?? false,
    max_seconds: flags.maxSeconds,
    apply: flags.apply ?? false,
    sandbox: flags.sandbox,
  };
}
