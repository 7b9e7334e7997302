// Puts hooks into a project's settings, and takes them out.
import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import which from "which";
import { ifMissing, UserError } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { shellLine } from "../../core/shell.js";
import { openCheckout } from "../../git/checkout.js";
import { gitText } from "../../git/git.js";
import type { App } from "../app.js";
import { AGENT_HOSTS, type AgentHost, GIT_HOOKS, isAgentHost, isGitHook } from "./hosts.js";
import { hasHooks, isBare, isOurs, withHooks, withoutHooks } from "./settings-text.js";

const TOPIC = "hook-settings";
const ALL_HOSTS = [...Object.keys(AGENT_HOSTS), ...GIT_HOOKS];

export interface HookStatus {
  host: string;
  /** From the repository's root. */
  path: string;
  installed: boolean;
}

export interface HookChange extends HookStatus {
  /** Null for a file that is not there. */
  before: string | null;
  after: string | null;
}

/** What installing did, so that uninstalling can give the same bytes back. */
interface Installation {
  before: string | null;
  after: string;
  /** The outermost folder that it made. */
  made?: string;
}

interface Target {
  host: string;
  root: string;
  file: string;
  /** Left out for one of git's hooks. */
  agent?: AgentHost;
  text: string | null;
}

async function targetOf(app: App, host: string): Promise<Target> {
  if (!isAgentHost(host) && !isGitHook(host))
    throw new UserError("bad-usage", `"${host}" is not a host of hooks.`, `Name one of: ${ALL_HOSTS.join(", ")}.`);
  const { root } = await openCheckout(app.folder);
  const agent = isAgentHost(host) ? AGENT_HOSTS[host] : undefined;
  // This follows `core.hooksPath`.
  const file = resolve(
    root,
    agent?.settings ?? (await gitText(["rev-parse", "--git-path", `hooks/${host}`], { cwd: root })),
  );
  const bytes = await readFile(file).catch(ifMissing);
  if (agent && bytes && !isUtf8(bytes))
    throw new UserError("bad-settings", `${agent.settings} was left as it is: it is not UTF-8.`, "Save it as UTF-8.");
  return { host, root, file, agent, text: bytes?.toString() ?? null };
}

function statusOf({ host, root, file, agent }: Target, text: string | null): HookStatus {
  return {
    host,
    path: relative(root, file),
    installed: text !== null && (agent ? hasHooks(agent, text) : isOurs(text)),
  };
}

/** Settings are shared with a team, so they name the command plainly wherever it is installed. */
async function programOf({ env }: App): Promise<string[]> {
  const bin = packagePath("bin/repopilot.js");
  const found = await which("repopilot", { path: env.PATH, nothrow: true });
  const isGlobal = found && !found.includes("/node_modules/.bin/") && (await realpath(found)) === (await realpath(bin));
  return isGlobal ? ["repopilot"] : [process.execPath, bin];
}

const gitScript = (line: string) => `#!/bin/sh\nexec ${line}\n`;
const isOnlyOurs = (text: string) => /^#!\/bin\/sh\nexec .*\n$/.test(text) && isOurs(text);

async function installedText(app: App, target: Target): Promise<string> {
  const { host, root, file, agent, text } = target;
  const program = await programOf(app);
  const line = (...more: string[]) => shellLine(...program, "hooks", "run", host, ...more);
  if (agent) return withHooks(agent, text ?? "", line);
  if (text === null) return gitScript(line());
  if (isOurs(text)) return text;
  const hint = `Add this to it, or to the tool that manages it: ${line()}`;
  throw new UserError("hook-exists", `${relative(root, file)} is another hook, and was left as it is.`, hint);
}

export async function hookStatuses(app: App, host?: string): Promise<HookStatus[]> {
  const targets = await Promise.all((host ? [host] : ALL_HOSTS).map((each) => targetOf(app, each)));
  return targets.map((target) => statusOf(target, target.text !== null && isOurs(target.text) ? target.text : null));
}

/** The agents that the project has a folder for. */
async function agentsInUse(app: App): Promise<string[]> {
  const { root } = await openCheckout(app.folder);
  const found = Object.entries(AGENT_HOSTS).filter(([, { settings }]) => existsSync(join(root, dirname(settings))));
  if (found.length > 0) return found.map(([name]) => name);
  throw new UserError(
    "bad-usage",
    "This project has no agent's settings to go by.",
    `Name one of: ${ALL_HOSTS.join(", ")}.`,
  );
}

export async function installHooks(app: App, host?: string): Promise<HookChange[]> {
  const targets = await Promise.all((host ? [host] : await agentsInUse(app)).map((each) => targetOf(app, each)));
  // Every file is read before any is written, so a bad one stops them all.
  const planned = await Promise.all(
    targets.map(async (target) => ({ target, after: await installedText(app, target) })),
  );
  for (const { target, after } of planned.filter((each) => each.after !== each.target.text)) {
    const made = await mkdir(dirname(target.file), { recursive: true });
    await app.store.notes.set(TOPIC, target.file, { before: target.text, after, made } satisfies Installation);
    await writeFile(target.file, after, { mode: target.agent ? 0o666 : 0o777 });
  }
  return planned.map(({ target, after }) => ({ ...statusOf(target, after), before: target.text, after }));
}

function uninstalledText({ agent, root, file, text }: Target, installation: Installation | undefined): string | null {
  if (text === null || !isOurs(text)) return text;
  if (installation?.after === text && !isOurs(installation.before ?? "")) return installation.before;
  if (agent) return isBare(agent, withoutHooks(agent, text)) ? null : withoutHooks(agent, text);
  if (isOnlyOurs(text)) return null;
  throw new UserError(
    "hook-exists",
    `${relative(root, file)} runs more than RepoPilot, and was left as it is.`,
    "Take our line out of it by hand.",
  );
}

/** Up to `made`, as far as they are empty. */
async function removeFolders(folder: string, made: string): Promise<void> {
  const isRemoved = await rmdir(folder).then(
    () => true,
    () => false,
  );
  if (isRemoved && folder !== made) await removeFolders(dirname(folder), made);
}

export async function uninstallHooks(app: App, host?: string): Promise<HookChange[]> {
  const changes: HookChange[] = [];
  for (const name of host ? [host] : ALL_HOSTS) {
    const target = await targetOf(app, name);
    const installation = await app.store.notes.get<Installation>(TOPIC, target.file);
    const after = uninstalledText(target, installation);
    if (after !== target.text) await (after === null ? rm(target.file) : writeFile(target.file, after));
    if (after === null && installation?.made) await removeFolders(dirname(target.file), installation.made);
    await app.store.notes.delete(TOPIC, target.file);
    if (host || after !== target.text) changes.push({ ...statusOf(target, null), before: target.text, after });
  }
  return changes;
}
