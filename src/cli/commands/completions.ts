import { Argument, type Command } from "commander";
import { COMPLETION_SCRIPTS, completionsOf } from "../completion.js";
import { GROUPS } from "../groups.js";
import { printJson } from "../terminal.js";

export function addCompletionCommands(program: Command): void {
  program
    .command("completions")
    .helpGroup(GROUPS.upkeep)
    .description("print the script that makes a shell complete commands and flags")
    .addArgument(new Argument("<shell>", "the shell that will load it").choices(Object.keys(COMPLETION_SCRIPTS)))
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => {
      const script = `${COMPLETION_SCRIPTS[shell]}\n`;
      if (program.opts().json) printJson({ script });
      else process.stdout.write(script);
    });

  program.command("complete-words [word...]", { hidden: true }).action((words: string[]) => {
    for (const word of completionsOf(program, words)) process.stdout.write(`${word}\n`);
  });
}
