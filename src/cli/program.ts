import { Command } from "commander";
import { VERSION } from "../core/package.js";
import { addAgentCommands } from "./commands/agents.js";
import { addApplyCommands } from "./commands/apply.js";
import { addCacheCommand } from "./commands/cache.js";
import { addCompletionCommands } from "./commands/completions.js";
import { addDecisionCommands } from "./commands/decisions.js";
import { addDemoCommand } from "./commands/demo.js";
import { addDoCommand } from "./commands/do.js";
import { addDoctorCommand } from "./commands/doctor.js";
import { addHookCommands } from "./commands/hooks.js";
import { addJobCommands } from "./commands/jobs.js";
import { addKeepCommand } from "./commands/keep.js";
import { addMcpCommands } from "./commands/mcp.js";
import { addRunCommands } from "./commands/runs.js";
import { addSearchCommands } from "./commands/search.js";
import { addServeCommands } from "./commands/serve.js";
import { addTeamCommands } from "./commands/team.js";
import { addVerifyCommand } from "./commands/verify.js";
import { addWhyCommands } from "./commands/why.js";

/** Each only declares commands. What a command needs is imported when it runs, which keeps `--help` quick. */
const commandSets = [
  addVerifyCommand,
  addDoCommand,
  addRunCommands,
  addWhyCommands,
  addKeepCommand,
  addDecisionCommands,
  addApplyCommands,
  addSearchCommands,
  addServeCommands,
  addMcpCommands,
  addHookCommands,
  addDemoCommand,
  addDoctorCommand,
  addJobCommands,
  addAgentCommands,
  addTeamCommands,
  addCacheCommand,
  addCompletionCommands,
];

export function createProgram(): Command {
  const program = new Command("repopilot")
    .description("Proves a patch in a sandbox, against tests that the patch cannot touch.")
    .version(VERSION)
    .option("-C <dir>", "work on the checkout in this folder")
    .option("--json", "print one JSON object on stdout")
    .option("--db <file>", "use this store: a file, or a PostgreSQL URL")
    .option("--queue", "hand the run to the workers of a PostgreSQL store, and follow it")
    .option("--no-queue", "take a run back from the workers")
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const add of commandSets) add(program);
  return program;
}
