import type { LoadError } from "../core/evidence.js";
import { clip } from "../core/text.js";
import type { Session } from "./runner.js";

const built = new WeakSet<Session>();

/** Builds the copy once, and gives the first failure: with that, no test can be loaded. */
export async function runBuilds(session: Session, more: readonly string[] = []): Promise<LoadError | undefined> {
  for (const line of built.has(session) ? [] : [...(session.builds ?? []), ...more]) {
    const { code, output } = await session.exec(["sh", "-c", line]);
    if (code !== 0) return { file: "", message: clip(output.trim() || `\`${line}\` exited ${code}.`, 4000) };
  }
  built.add(session);
  return undefined;
}
