import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isWithin } from "../core/paths.js";
import type { Host } from "./package-manager.js";
import { probe } from "./probe.js";

export interface Attempt {
  program: string;
  env?: Record<string, string>;
  /** Away from the checkout, whose files would otherwise tell a version manager what to run. */
  neutral?: boolean;
}

/** The answer of the first program that gives one. A sandbox with an image needs none. */
export async function probeAny(host: Host, attempts: readonly Attempt[], args: readonly string[]): Promise<string[]> {
  let failure: unknown;
  for (const { program, env, neutral } of attempts) {
    const folder = neutral || !existsSync(host.folder) ? "/" : host.folder;
    try {
      return await probe({ folder, env: { ...host.env, ...env } }, program, ...args);
    } catch (error) {
      failure = error;
    }
  }
  if (host.usesImage) return [];
  throw failure;
}

/** What to show of an installation: its whole folder, unless that is or holds the user's own files. */
export function shownOf(host: Host, prefix: string, ownParts: readonly string[]): string[] {
  const home = host.env.HOME ?? homedir();
  const isShared = prefix === "/" || isWithin(home, prefix) || prefix === join(home, ".local");
  return isShared ? ownParts.map((part) => join(prefix, part)) : [prefix];
}
