// Finds an agent's credential. The user's files are only ever read.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { ifMissing } from "../../core/errors.js";
import { decode } from "../../core/text.js";
import type { Login } from "./provider.js";

/** Those of these variables that are set. */
export function variables(user: NodeJS.ProcessEnv, ...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, user[name]?.trim() ?? ""]).filter(([, value]) => value));
}

export function inHome(user: NodeJS.ProcessEnv, path: string): string {
  return join(user.HOME || homedir(), path);
}

export async function savedLogin(path: string): Promise<string | undefined> {
  const bytes = await readFile(path).catch(ifMissing);
  return bytes && decode(bytes);
}

/** Some refresh tokens work once. An agent that used its copy of one would log the user out. */
export function withoutRefreshToken(json: string): string {
  return json.replace(/("refresh_?token"\s*:\s*)"[^"]*"/gi, '$1""');
}

/** The values in a login that must never show in a patch, a log or a reply. */
export function credentialsIn({ env, files = {} }: Login): string[] {
  const isSecret = /key|token|secret|password/i;
  const saved = Object.values(files).flatMap((json) => [...json.matchAll(/"(\w+)"\s*:\s*"([^"]+)"/g)]);
  return [...Object.entries(env), ...saved.map(([, name = "", value = ""]) => [name, value] as const)]
    .filter(([name]) => isSecret.test(name))
    .map(([, value]) => value);
}
