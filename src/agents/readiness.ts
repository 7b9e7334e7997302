// What real runs have shown of each agent. It holds for one program or server, and not for long.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { ifMissing } from "../core/errors.js";
import type { Notes } from "../store/notes.js";
import type { Agent, AgentContext } from "./agent.js";
import { ProviderFailure } from "./failures.js";

const OBSERVATIONS = "agent-readiness";
const PROGRAMS = "agent-programs";
const MINUTES_VALID = { READY: 24 * 60, USAGE_LIMITED: 60, AUTH_FAILED: 15 };

interface Observation {
  readiness: keyof typeof MINUTES_VALID;
  fingerprint: string;
  expires_at: string;
}

/** An agent, and a hash of the program or the server that is behind its name now. */
export interface Subject {
  name: string;
  fingerprint(): Promise<string>;
}

/** The programs are hundreds of megabytes, so one is hashed again only when its file has changed. */
export async function programHash(notes: Notes, found: string): Promise<string> {
  const path = await realpath(found);
  const { ino, size, ctimeMs } = await stat(path);
  const stamp = `${ino} ${size} ${ctimeMs}`;
  const known = await notes.get<{ stamp: string; hash: string }>(PROGRAMS, path);
  if (known?.stamp === stamp) return known.hash;
  const hasher = createHash("sha256");
  for await (const chunk of createReadStream(path)) hasher.update(chunk);
  // An npm package's launcher may be the same in every version.
  const root = /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(path)?.[0];
  const hash = hasher.update((root && (await readFile(`${root}/package.json`).catch(ifMissing))) ?? "").digest("hex");
  await notes.set(PROGRAMS, path, { stamp, hash });
  return hash;
}

export async function observationOf(notes: Notes, { name, fingerprint }: Subject): Promise<Observation | undefined> {
  const seen = await notes.get<Observation>(OBSERVATIONS, name);
  return seen && Date.parse(seen.expires_at) > Date.now() && seen.fingerprint === (await fingerprint())
    ? seen
    : undefined;
}

export function forgetObservation(notes: Notes, name: string): Promise<void> {
  return notes.delete(OBSERVATIONS, name);
}

/** The same agent, with what its calls show noted. A recorded call that is replayed shows nothing. */
export function observed(agent: Agent, notes: Notes, { name, fingerprint }: Subject): Agent {
  const note = async (readiness: Observation["readiness"], until?: Date) => {
    const expires_at = (until ?? new Date(Date.now() + MINUTES_VALID[readiness] * 60_000)).toISOString();
    await notes.set(OBSERVATIONS, name, {
      readiness,
      fingerprint: await fingerprint(),
      expires_at,
    } satisfies Observation);
  };
  const watch = (context: AgentContext): AgentContext => ({
    ...context,
    async call(callName, reserve, perform) {
      let wasMade = false;
      try {
        const reply = await context.call(callName, reserve, (unfinished) => {
          wasMade = true;
          return perform(unfinished);
        });
        if (wasMade) await note("READY");
        return reply;
      } catch (error) {
        const cause = error instanceof ProviderFailure ? error.cause : undefined;
        if (cause === "no-login") await note("AUTH_FAILED");
        if (cause === "usage-limit" || cause === "no-credit")
          await note("USAGE_LIMITED", (error as ProviderFailure).retryAt);
        throw error;
      }
    },
  });
  return {
    propose: (patchRequest, context) => agent.propose(patchRequest, watch(context)),
    critique: (submission, context) => agent.critique(submission, watch(context)),
  };
}
