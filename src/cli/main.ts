import { type Command, CommanderError } from "commander";
import { EXIT_INTERNAL, EXIT_USAGE, messageOf, type Notice, UserError } from "../core/errors.js";
import { redact } from "../core/secrets.js";
import { createProgram } from "./program.js";
import { interruption } from "./session.js";
import { printError, printJson } from "./terminal.js";

const EXIT_INTERRUPTED = 130;

function describe(error: unknown, program: Command): [Notice, exitCode: number] {
  if (interruption.signal.aborted) {
    const plain = { code: "interrupted", message: "Interrupted. Nothing is lost.", hint: "Run the command again." };
    return [error instanceof UserError ? error.notice : plain, EXIT_INTERRUPTED];
  }
  if (error instanceof UserError) return [error.notice, EXIT_USAGE];
  if (error instanceof CommanderError) {
    const command = program.commands.find((each) => each.name() === program.args[0]);
    const hint = `See \`repopilot ${command ? `${command.name()} ` : ""}--help\`.`;
    return [{ code: "bad-usage", message: error.message.replace(/^error: /, ""), hint }, EXIT_USAGE];
  }
  const message = process.env.REPOPILOT_DEBUG && error instanceof Error ? String(error.stack) : messageOf(error);
  return [
    {
      code: "internal",
      message: redact(message),
      hint: "Please report this. REPOPILOT_DEBUG=1 shows where it happened.",
    },
    EXIT_INTERNAL,
  ];
}

export async function main(args: string[]): Promise<void> {
  const program = createProgram();
  const fail = (error: unknown) => {
    const [notice, exitCode] = describe(error, program);
    printError(notice);
    if (args.includes("--json")) printJson({ error: notice });
    process.exitCode = exitCode;
  };
  // Node's own exit code for a crash is 1, which would read as FAIL.
  process.on("uncaughtException", (error) => {
    fail(error);
    process.exit();
  });
  // A reader such as `head` may leave early.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError && error.exitCode === 0)) fail(error);
  }
}
