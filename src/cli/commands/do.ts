import type { Command } from "commander";
import { follow } from "../follow.js";
import { GROUPS } from "../groups.js";
import { readInput, readText } from "../input.js";
import { amount, count, type ProofFlags, proofOf, withProofFlags } from "../options.js";
import { inSession } from "../session.js";

interface DoFlags extends ProofFlags {
  agent?: string;
  replay?: string;
  dryRun?: boolean;
  run?: boolean;
  apply?: boolean;
  allowLiveProvider?: boolean;
  maxCostUsd: number;
  unmetered?: boolean;
  includeUncommitted?: boolean;
  maxAttempts?: number;
  retrievalLimit?: number;
}

export function addDoCommand(program: Command): void {
  const command = program
    .command("do")
    .helpGroup(GROUPS.main)
    .description("plan a task, and with an agent get a patch for it and prove it")
    .argument("<task>", "what should change, or - for stdin")
    .option("--agent <name>", "none, replay or model (default: none)")
    .option("--replay <file>", "the proposal for --agent replay")
    .option("--dry-run", "only plan, whatever else is given")
    .option("--allow-live-provider", "allow sending code to a model, or starting an agent")
    .option("--run", "allow running patches in the sandbox without asking")
    .option("--apply", "apply the patch after a fresh PASS")
    .option("--max-cost-usd <n>", "allow spending this much", amount, 0)
    .option("--unmetered", "allow a provider whose cost cannot be bounded")
    .option("--include-uncommitted", "make uncommitted changes part of the base")
    .option("--max-attempts <n>", "patches in all (default: 3)", count)
    .option("--retrieval-limit <n>", "search results that the model's context starts from (default: 8)", count);
  withProofFlags(command)
    .option("--no-require-fix", "accept a patch that fixes nothing although tests fail")
    .action((task: string, flags: DoFlags) =>
      inSession(command, async (session) => {
        const { createTask } = await import("../../app/task.js");
        const { run_id } = await createTask(session.app, {
          task: await readText(task),
          agent: flags.agent,
          replay: flags.replay === undefined ? undefined : { name: flags.replay, bytes: await readInput(flags.replay) },
          grants: {
            run: flags.run ?? false,
            live_provider: flags.allowLiveProvider ?? false,
            write: flags.allowWrite,
            max_cost_usd: flags.maxCostUsd,
            unmetered: flags.unmetered ?? false,
            apply: flags.apply ?? false,
          },
          proof: proofOf(flags),
          dryRun: flags.dryRun,
          includeUncommitted: flags.includeUncommitted,
          maxAttempts: flags.maxAttempts,
          retrievalLimit: flags.retrievalLimit,
        });
        await follow(session, run_id);
      }),
    );
}
