import { spawn } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { parse } from "shell-quote";
import { messageOf, UserError } from "../core/errors.js";
import { firstObjectIn } from "./replies.js";

/** The words of a command line. No shell reads it, so nothing is expanded. */
export function commandInVariable(env: NodeJS.ProcessEnv, variable: string): string[] {
  const words = parse(env[variable] ?? "", (name) => `$${name}`).map((word) => {
    if (typeof word === "string") return word;
    if ("pattern" in word) return word.pattern;
    throw new UserError("no-command", `${variable} holds shell syntax.`, "Quote it, or put the command in a script.");
  });
  if (words.length > 0) return words;
  throw new UserError("no-command", `${variable} holds no command.`, "Set it to the agent's program and arguments.");
}

/** Lets a program that reads stdin and prints JSON speak the context-file protocol. Returns its exit code. */
export async function bridge(env: NodeJS.ProcessEnv, variable: string): Promise<number> {
  const [program = "", ...args] = commandInVariable(env, variable);
  const { DEV_AUTOPILOT_CONTEXT_FILE: contextFile, DEV_AUTOPILOT_OUTPUT_FILE: outputFile } = env;
  const hint = "The bridge is meant to be an agent's command in a job.";
  if (!contextFile || !outputFile) {
    throw new UserError("bad-usage", "DEV_AUTOPILOT_CONTEXT_FILE and DEV_AUTOPILOT_OUTPUT_FILE must be set.", hint);
  }
  const context = await readFile(contextFile).catch((error) => {
    throw new UserError("unreadable-file", `The context file cannot be read: ${messageOf(error)}`, hint);
  });
  const child = spawn(program, args, { env, cwd: env.DEV_AUTOPILOT_REPOSITORY, stdio: ["pipe", "pipe", "inherit"] });
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(context);
  const exit = new Promise<number | null>((resolve, reject) => {
    child.on("close", resolve).on("error", (error) => {
      reject(new UserError("no-command", `${program} cannot be started: ${messageOf(error)}`, `Check ${variable}.`));
    });
  });
  const [code, output] = await Promise.all([exit, text(child.stdout)]);
  if (code !== 0) {
    // A usage limit is often printed there, and the run reads it from our output.
    process.stderr.write(output);
    return code ?? 1;
  }
  const answer = firstObjectIn(output);
  if (!answer)
    throw new UserError("no-json", `${program} printed no JSON object.`, "It must answer as `output_contract` says.");
  await writeFile(outputFile, JSON.stringify(answer));
  return 0;
}
