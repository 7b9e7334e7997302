import type { LoadError } from "../core/evidence.js";
import { clip } from "../core/text.js";
import { MESSAGE_LIMIT } from "./results/reports.js";
import type { Session } from "./runner.js";

const done = new WeakMap<Session, Map<unknown, unknown>>();

/** A copy may run its tests several times, and is prepared once. */
export async function oncePerSession<T>(session: Session, key: unknown, work: () => Promise<T>): Promise<T> {
  const results = done.get(session) ?? new Map();
  done.set(session, results);
  if (!results.has(key)) results.set(key, await work());
  return results.get(key);
}

/** The failure of a build, after which no test can be loaded. */
export function runBuild(session: Session, line: string, key: unknown): Promise<LoadError | undefined> {
  return oncePerSession(session, key, async () => {
    const { code, output } = await session.exec(["sh", "-c", line]);
    const message = clip(output.trim() || `\`${line}\` exited ${code}.`, MESSAGE_LIMIT);
    return code === 0 ? undefined : { file: "", message };
  });
}

/** The builds that the environment needs in each copy. */
export async function runBuilds(session: Session): Promise<LoadError | undefined> {
  for (const [index, line] of (session.builds ?? []).entries()) {
    const failure = await runBuild(session, line, index);
    if (failure) return failure;
  }
  return undefined;
}
