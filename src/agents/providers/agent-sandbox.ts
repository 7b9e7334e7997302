// One start of an agent's program in the sandbox, with a throwaway home.
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { UserError } from "../../core/errors.js";
import type { Limit } from "../../core/evidence.js";
import { StepFailure } from "../../core/run.js";
import { decode } from "../../core/text.js";
import { ecosystems } from "../../ecosystems/ecosystems.js";
import { networkSettings } from "../../environments/registries.js";
import { temporaryFolder } from "../../git/temporary.js";
import { installRulesOf } from "../../project/ecosystem.js";
import { readBack } from "../../sandbox/read-back.js";
import { DEFAULT_LIMITS, INSIDE, type Mount, type Sandbox } from "../../sandbox/sandbox.js";
import { timedOut } from "../failures.js";
import { variables } from "./login.js";
import type { Program } from "./program.js";
import type { AgentSandbox, Login } from "./provider.js";

/** Its output is held in memory. */
const LIMITS = { ...DEFAULT_LIMITS, memory_mb: 8192, output_mb: 64 };

/** An agent's program, ready to start. */
export interface Installation {
  name: string;
  program: Program;
  login: Login;
  sandbox: Sandbox;
  user: NodeJS.ProcessEnv;
}

export interface AgentSandboxOptions {
  /** Where the throwaway home is made. */
  parent: string;
  /** The copy of the repository. */
  copy?: { source: string; writable: boolean };
  network: boolean;
  seconds: number;
  signal: AbortSignal;
}

/** The variables that the user passes to every agent. */
export function extraVariables(user: NodeJS.ProcessEnv): Record<string, string> {
  return variables(user, ...(user.REPOPILOT_AGENT_ENV ?? "").split(/[\s,]+/));
}

/** The files and folders that the user shows to every agent. */
export function extraPaths(user: NodeJS.ProcessEnv): string[] {
  const paths = (user.REPOPILOT_AGENT_PATHS ?? "").split(delimiter).filter(Boolean);
  const bad = paths.find((path) => !isAbsolute(path) || !existsSync(path));
  if (bad === undefined) return paths;
  const message = `REPOPILOT_AGENT_PATHS names "${bad}", which is not an absolute path that exists.`;
  throw new UserError("bad-setting", message, `Separate the paths with "${delimiter}".`);
}

/** Proxies and certificates. Registry settings stay out, since they may hold a token for publishing. */
function connectionSettings(user: NodeJS.ProcessEnv): { env: Record<string, string>; mounts: Mount[] } {
  const { env, mounts } = networkSettings(user, installRulesOf(ecosystems));
  const kept = Object.entries(env).filter(([name]) => /_proxy$|cert|ca_bundle/i.test(name));
  return {
    env: Object.fromEntries(kept),
    mounts: mounts.filter(({ target }) => kept.some(([, value]) => value === target)),
  };
}

export async function openAgentSandbox(
  { name, program, login, sandbox, user }: Installation,
  options: AgentSandboxOptions,
): Promise<AgentSandbox & AsyncDisposable> {
  const home = await temporaryFolder(options.parent);
  const connection = connectionSettings(user);
  const mounts: Mount[] = [
    { source: home.path, target: INSIDE.home, writable: true },
    { ...options.copy, target: INSIDE.source },
    ...program.paths.map((path) => ({ source: path, target: path })),
    ...connection.mounts,
  ];
  return {
    login,
    async run({ args = [], env, files, input, onStdout, signal }) {
      for (const [path, content] of Object.entries({ ...login.files, ...files })) {
        await mkdir(dirname(join(home.path, path)), { recursive: true });
        await writeFile(join(home.path, path), content, { mode: 0o600 });
      }
      const stdout: Buffer[] = [];
      const exit = await sandbox.run({
        argv: [...program.argv, ...args],
        cwd: INSIDE.source,
        // Reset times are printed in the local zone. husky would change .git/config at `npm install`.
        env: { TZ: "UTC", NO_COLOR: "1", HUSKY: "0", ...connection.env, ...login.env, ...env },
        toolchain: program.toolchain,
        mounts,
        network: options.network,
        limits: { ...LIMITS, seconds: options.seconds },
        input,
        onStdout(chunk) {
          stdout.push(chunk);
          onStdout?.(chunk);
        },
        signal: signal ? AbortSignal.any([options.signal, signal]) : options.signal,
      });
      if (exit.limit === "time") throw timedOut(name, options.seconds);
      if (exit.limit) throw overLimit(name, exit.limit);
      return { ...exit, stdout: decode(Buffer.concat(stdout)) };
    },
    async read(path) {
      const bytes = await readBack(home.path, path);
      return bytes && decode(bytes);
    },
    [Symbol.asyncDispose]: home[Symbol.asyncDispose],
  };
}

function overLimit(name: string, limit: Limit): StepFailure {
  const message = `${name} passed the sandbox's limit on ${limit}, and was stopped.`;
  const hint = `An agent may print ${LIMITS.output_mb} MB, use ${LIMITS.memory_mb} MB of memory and ${LIMITS.processes} threads, and write ${LIMITS.disk_mb} MB.`;
  return new StepFailure(limit === "output" ? "MECHANICAL_OUTPUT_ERROR" : "RETRYABLE_AGENT_ERROR", message, hint);
}
