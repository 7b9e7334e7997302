// What a hook remembers of an agent's session. It is kept in files, so that a stop with nothing changed opens no store.
import { lstatSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../../core/errors.js";
import { hashJson } from "../../core/hash.js";
import type { Base } from "../../core/run.js";
import { fields, git } from "../../git/git.js";

const KEPT_MS = 30 * 24 * 3_600_000;

export interface HookSession {
  root: string;
  base: Base;
  /** Of the files when the hook last looked. */
  fingerprint: string;
  /** How often in a row the agent has been sent back. */
  rounds: number;
  /** While it is sent back: the run that failed. */
  failed_run?: string;
}

export function sessionFile(home: string, ...key: string[]): string {
  return join(home, "hooks", `${hashJson(key)}.json`);
}

export async function readSession(file: string): Promise<HookSession | undefined> {
  const text = await readFile(file, "utf8").catch(ifMissing);
  return text ? JSON.parse(text) : undefined;
}

export async function writeSession(file: string, session: HookSession): Promise<void> {
  await mkdir(join(file, ".."), { recursive: true });
  await writeFile(`${file}.${process.pid}`, JSON.stringify(session));
  await rename(`${file}.${process.pid}`, file);
}

export async function forgetOldSessions(home: string): Promise<void> {
  const folder = join(home, "hooks");
  for (const name of (await readdir(folder).catch(ifMissing)) ?? []) {
    const written = (await stat(join(folder, name)).catch(ifMissing))?.mtimeMs;
    if (written && Date.now() - written > KEPT_MS) await rm(join(folder, name), { force: true });
  }
}

/** Changes whenever HEAD or a file that git would add does. */
export async function fingerprintOf(root: string): Promise<string> {
  const lines = fields(
    await git(["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "-z"], {
      cwd: root,
    }),
  );
  const stamps = lines.map((line) => {
    const path = /^(?:1 (?:\S+ ){7}|u (?:\S+ ){9}|\? )(.*)/s.exec(line)?.[1];
    const stats = path ? lstatSync(join(root, path), { bigint: true, throwIfNoEntry: false }) : undefined;
    return `${line} ${stats?.ctimeNs} ${stats?.size}`;
  });
  return hashJson(stamps);
}
