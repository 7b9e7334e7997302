import type { Command } from "commander";
import { showRun } from "../follow.js";
import { GROUPS } from "../groups.js";
import { RUN_ARGUMENT } from "../options.js";
import { inSession } from "../session.js";

export function addApplyCommands(program: Command): void {
  const commands = [
    ["apply", "applyRun", "write a proven patch to the checkout, and test it there"],
    ["undo", "undoRun", "put back the files that apply changed"],
  ] as const;
  for (const [name, useCase, description] of commands) {
    program
      .command(name)
      .helpGroup(GROUPS.everyday)
      .description(description)
      .argument(...RUN_ARGUMENT)
      .action((id: string, _, command: Command) =>
        inSession(command, async (session) =>
          showRun(session, await (await import("../../app/runs/drive.js"))[useCase](session.app, id)),
        ),
      );
  }
}
