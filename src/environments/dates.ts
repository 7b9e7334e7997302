// The dates as of which a base without a lock file may have to be set up.
import type { Notice } from "../core/errors.js";
import { ifRefused } from "../git/git.js";
import type { Trees } from "../git/trees.js";

export const DAY_MS = 24 * 60 * 60 * 1000;
const LEAST_AGE_MS = 7 * DAY_MS;
const LONG_PAUSE_MS = 180 * DAY_MS;
const COMMITS_READ = 20;

/** The base's own time, and that of the last commit before a long pause. `times` are of the base and its parents. */
export function datesToTry(times: readonly number[], now: number): string[] {
  const beforePause = times.find((time, index) => (times[index - 1] ?? time) - time > LONG_PAUSE_MS);
  return [times[0], beforePause].flatMap((time) =>
    time !== undefined && now - time > LEAST_AGE_MS ? [new Date(time).toISOString().replace(".000", "")] : [],
  );
}

export async function datesOf(trees: Trees, commit: string): Promise<string[]> {
  const args = ["rev-list", "--timestamp", "--first-parent", `--max-count=${COMMITS_READ}`, commit];
  const lines = (await trees.gitText(args).catch(ifRefused))?.split("\n") ?? [];
  return datesToTry(
    lines.map((line) => 1000 * Number.parseInt(line, 10)),
    Date.now(),
  );
}

export function datedWarning(asOf: string): Notice {
  return {
    code: "old-dependencies",
    message: `The base has no lock file and does worse on today's dependencies, so tests ran on those of ${asOf.slice(0, 10)}.`,
    hint: "The verdict says nothing about later versions. A lock file settles which are used.",
  };
}
