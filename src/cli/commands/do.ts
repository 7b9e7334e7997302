import type { Command } from "commander";
import type { App } from "../../app/app.js";
import type { RunView } from "../../app/runs/views.js";
import type { TaskRequest } from "../../app/tasks/task.js";
import { UserError } from "../../core/errors.js";
import { checkedHosts } from "../../core/hosts.js";
import { follow, givenFile } from "../follow.js";
import { GROUPS } from "../groups.js";
import { readText } from "../input.js";
import { amount, collect, count, readProofFlags, type SharedFlags, seconds, withProofFlags } from "../options.js";
import { inSession } from "../session.js";

interface DoFlags extends SharedFlags {
  issue?: string;
  fromHandoff?: string;
  agent?: string;
  replay?: string;
  auditor?: string;
  reviewer?: string;
  tournament?: string;
  candidate?: string[];
  reproduce?: boolean;
  dryRun?: boolean;
  run?: boolean;
  apply?: boolean;
  allowLiveProvider?: boolean;
  allowHost?: string[];
  maxCostUsd: number;
  maxSeconds?: number;
  unmetered?: boolean;
  includeUncommitted?: boolean;
  maxAttempts?: number;
  retrievalLimit?: number;
}

async function requestOf(app: App, flags: DoFlags): Promise<Omit<TaskRequest, "task">> {
  const { agent, auditor, reviewer, dryRun, includeUncommitted, maxAttempts, retrievalLimit } = flags;
  return {
    agent,
    replay: flags.replay === undefined ? undefined : await givenFile(flags.replay),
    auditor,
    reviewer,
    tournament: flags.tournament?.split(",").map((name) => name.trim()),
    candidates: flags.candidate && (await Promise.all(flags.candidate.map(givenFile))),
    grants: {
      run: flags.run ?? false,
      live_provider: flags.allowLiveProvider ?? false,
      agent_hosts: flags.allowHost && checkedHosts(flags.allowHost, "--allow-host"),
      write: flags.allowWrite,
      max_cost_usd: flags.maxCostUsd,
      max_seconds: flags.maxSeconds,
      unmetered: flags.unmetered ?? false,
      apply: flags.apply ?? false,
    },
    proof: await readProofFlags(app, flags),
    reproduce: flags.reproduce,
    dryRun,
    includeUncommitted,
    maxAttempts,
    retrievalLimit,
  };
}

async function create(app: App, given: string | undefined, flags: DoFlags): Promise<RunView> {
  const { issue, fromHandoff } = flags;
  if ([given, issue, fromHandoff].filter((source) => source !== undefined).length !== 1)
    throw new UserError("bad-usage", "do needs exactly one task.", "Give it as text, --issue or --from-handoff.");
  const request = await requestOf(app, flags);
  if (fromHandoff !== undefined)
    return (await import("../../app/tasks/handoff.js")).createFromHandoff(app, await givenFile(fromHandoff), request);
  const task =
    issue === undefined
      ? await readText(given ?? "")
      : await (await import("../../app/github/issues.js")).taskOfIssue(app, issue);
  return (await import("../../app/tasks/task.js")).createTask(app, { ...request, task });
}

export function addDoCommand(program: Command): void {
  const command = program
    .command("do")
    .helpGroup(GROUPS.main)
    .description("plan a task, and with an agent get a patch for it and prove it")
    .argument("[task]", "what should change, or - for stdin")
    .option("--issue <number|url>", "take the task from a GitHub issue")
    .option("--from-handoff <file>", "go on from the file that `handoff` wrote")
    .option(
      "--agent <name>",
      "auto, none, replay, model, codex, claude, gemini, bob, agy, command or acp (default: none)",
    )
    .option("--replay <file>", "the proposal for --agent replay")
    .option("--auditor <agent>", "who looks for faults in a proven patch")
    .option("--reviewer <agent>", "who reviews a proven patch")
    .option("--tournament <a,b[,c]>", "get a patch from each of these agents, and keep the best")
    .option("--candidate <file>", "a proposal or a .patch file for a tournament (two or three times)", collect)
    .option("--reproduce", "have the agent write a failing test first, which the patch must then fix")
    .option("--dry-run", "only plan, whatever else is given")
    .option("--allow-live-provider", "allow sending code to a model, or starting an agent")
    .option("--allow-host <host>", "a host that agents may reach besides their providers, or * (repeatable)", collect)
    .option("--run", "allow running patches in the sandbox without asking")
    .option("--apply", "apply the patch after a fresh PASS")
    .option("--max-cost-usd <n>", "allow spending this much", amount, 0)
    .option("--max-seconds <n>", "the limit on the run's working time", seconds)
    .option("--unmetered", "allow a provider whose cost cannot be bounded")
    .option("--include-uncommitted", "make uncommitted changes part of the base")
    .option("--max-attempts <n>", "patches in all (default: 3)", count)
    .option("--retrieval-limit <n>", "search results that the model's context starts from (default: 8)", count);
  withProofFlags(command)
    .option("--no-require-fix", "accept a patch that fixes nothing although tests fail")
    .action((task: string | undefined, flags: DoFlags) =>
      inSession(command, async (session) => follow(session, (await create(session.app, task, flags)).run_id)),
    );
}
