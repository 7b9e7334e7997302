import { together } from "../core/collections.js";
import type { Check } from "../core/evidence.js";
import { lastLines } from "../core/text.js";
import { runBuilds } from "../project/builds.js";
import { inSession, type Side, type Transcript } from "./run-suite.js";

async function runCheck({ prepared, tree }: Side, command: string): Promise<Transcript> {
  const script = `PATH="$PWD/node_modules/.bin:$PATH"\n${command}`;
  return (
    await inSession(prepared, tree, async (session) => (await runBuilds(session)) ?? session.exec(["sh", "-c", script]))
  )[1];
}

/** Lint and type commands. The base is asked only about those that fail with the patch. */
export function runChecks(commands: readonly string[], base: Side, patch: Side): Promise<Check[]> {
  return together(
    commands.map(async (command) => {
      const { exit_code, limit, log } = await runCheck(patch, command);
      const base_exit_code = exit_code === 0 ? undefined : (await runCheck(base, command)).exit_code;
      return { command, exit_code, base_exit_code, limit, log: lastLines(log, 200) };
    }),
  );
}
