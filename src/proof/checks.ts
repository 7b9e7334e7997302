import { together } from "../core/collections.js";
import type { Check } from "../core/evidence.js";
import { lastLines } from "../core/text.js";
import { runBuilds } from "../runners/builds.js";
import { type Bench, inSession, type Transcript } from "./bench.js";

async function runCheck(bench: Bench, tree: string, command: string): Promise<Transcript> {
  const script = `PATH="$PWD/node_modules/.bin:$PATH"\n${command}`;
  return (
    await inSession(bench, tree, async (session) => (await runBuilds(session)) ?? session.exec(["sh", "-c", script]))
  )[1];
}

/** Lint and type commands. The base is asked only about those that fail with the patch. */
export function runChecks(
  commands: readonly string[],
  [onBase, base]: [Bench, string],
  [onPatch, patched]: [Bench, string],
): Promise<Check[]> {
  return together(
    commands.map(async (command) => {
      const { exit_code, limit, log } = await runCheck(onPatch, patched, command);
      const base_exit_code = exit_code === 0 ? undefined : (await runCheck(onBase, base, command)).exit_code;
      return { command, exit_code, base_exit_code, limit, log: lastLines(log, 200) };
    }),
  );
}
