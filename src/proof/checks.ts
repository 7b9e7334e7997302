import { together, unique } from "../core/collections.js";
import type { Check } from "../core/evidence.js";
import { NOT_FOUND, withLocalPrograms } from "../core/shell.js";
import { lastLines } from "../core/text.js";
import { ecosystems } from "../ecosystems/ecosystems.js";
import { inSession, type Side, type Transcript } from "./run-suite.js";

/** The code is the command's own, or 1 if a build failed before it. */
async function runCheck({ prepared, tree }: Side, command: string): Promise<Transcript> {
  const [exit_code, transcript] = await inSession(prepared, tree, async (session) =>
    (await prepared.project.command.prepare(session))
      ? 1
      : (await session.exec(["sh", "-c", withLocalPrograms(command)])).code,
  );
  return { ...transcript, exit_code };
}

function lacksProgram({ exit_code, log }: Transcript): boolean {
  return (
    exit_code === NOT_FOUND ||
    (exit_code !== 0 && ecosystems.some(({ failures }) => failures.missingProgram?.test(log)))
  );
}

/** Lint and type commands. The base is asked only about those that fail with the patch. */
export function runChecks(
  { stated, planned }: Record<"stated" | "planned", readonly string[]>,
  base: Side,
  patch: Side,
  plannedByPatch: () => Promise<readonly string[]>,
): Promise<Check[]> {
  return together(
    unique([...stated, ...planned]).map(async (command) => {
      const onPatch = await runCheck(patch, command);
      const onBase = onPatch.exit_code === 0 ? undefined : await runCheck(base, command);
      const isPlanned = !stated.includes(command);
      const isDropped = isPlanned && onBase?.exit_code === 0 && !(await plannedByPatch()).includes(command);
      return {
        command,
        exit_code: onPatch.exit_code,
        base_exit_code: onBase?.exit_code,
        ...(isPlanned && { in_plan: true }),
        ...(isDropped && { is_dropped: true }),
        ...(onBase?.exit_code && lacksProgram(onPatch) && { is_missing: true }),
        limit: onPatch.limit,
        log: lastLines(onPatch.log, 200),
      };
    }),
  );
}
