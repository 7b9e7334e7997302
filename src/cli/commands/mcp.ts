import type { Command } from "commander";
import { UserError } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { type GrantFlags, serverGrantsOf, withGrantFlags } from "../grant-flags.js";
import { GROUPS } from "../groups.js";
import { readInput } from "../input.js";
import { inSession } from "../session.js";
import { inert, printJson, table } from "../terminal.js";

function addServer(program: Command): void {
  const command = program
    .command("mcp")
    .helpGroup(GROUPS.everyday)
    .description("serve search, proofs and GitHub to a coding agent, over MCP on stdio")
    .option("--read-only", "leave out the tools that write to GitHub");
  withGrantFlags(command).action((flags: GrantFlags & { readOnly?: boolean }) => {
    if (flags.apply) {
      throw new UserError("bad-usage", "No MCP tool applies a patch.", "Leave out --apply, and use `repopilot apply`.");
    }
    return inSession(command, async ({ app }) => {
      const { serveOverStdio } = await import("../../mcp/stdio.js");
      await serveOverStdio(app, serverGrantsOf(flags), flags.readOnly ?? false);
    });
  });
  command.options.find(({ long }) => long === "--apply")?.hideHelp();
}

function addEvaluation(program: Command): void {
  program
    .command("eval")
    .helpGroup(GROUPS.upkeep)
    .description("list the cases that test a model's use of the GitHub tools, or score recorded results")
    .argument("[results]", "a JSON file with one recorded result for each case, or - for stdin")
    .option("--cases <file>", "use these cases instead of the built-in ones")
    .action(async (results: string | undefined, flags: { cases?: string }, command: Command) => {
      const { parseCases, parseResults, score } = await import("../../core/evaluation.js");
      const show = (value: unknown, rows: string[][]) =>
        command.optsWithGlobals().json ? printJson(value) : void process.stdout.write(`${inert(table(rows))}\n`);
      const file = flags.cases ?? packagePath("assets/evaluation-cases.json");
      const cases = parseCases(file, await readInput(file));
      if (results === undefined) {
        const rows = cases.map(({ id, expected_tool, question }) => [id, expected_tool ?? "no tool", question]);
        return show({ cases }, rows);
      }
      const scores = score(cases, parseResults(results, await readInput(results)));
      const rows = Object.entries(scores).map(([name, value]) => [name, String(Number(value.toFixed(3)))]);
      show(scores, rows);
    });
}

export function addMcpCommands(program: Command): void {
  addServer(program);
  addEvaluation(program);
}
