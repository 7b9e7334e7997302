// One start of an agent's program in the sandbox, with a throwaway home.
import { existsSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import { UserError } from "../../core/errors.js";
import type { Limit } from "../../core/evidence.js";
import { StepFailure } from "../../core/run.js";
import { decode } from "../../core/text.js";
import { ecosystems } from "../../ecosystems/ecosystems.js";
import type { Environment } from "../../environments/environment.js";
import { networkSettings } from "../../environments/registries.js";
import { joinToolchains } from "../../environments/toolchains/provide.js";
import { installRulesOf } from "../../project/ecosystem.js";
import { DEFAULT_LIMITS, INSIDE, type Limits, type Mount, type Sandbox } from "../../sandbox/sandbox.js";
import { timedOut } from "../failures.js";
import { type Home, openHome } from "./home.js";
import { variables } from "./login.js";
import type { Network } from "./network/allowed.js";
import type { Upstreams } from "./network/upstream.js";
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
  upstreams: Upstreams;
}

export interface AgentSandboxOptions {
  /** Where the throwaway home is made. */
  parent: string;
  /** The copy of the repository. */
  copy?: { source: string; writable: boolean };
  /** What the project's tests need. */
  project?: { environment: Environment; mounts: Mount[]; limits: Limits };
  /** By their paths in the home. */
  files?: Record<string, string>;
  /** Left out, there is none. */
  network?: Network;
  seconds: number;
  signal: AbortSignal;
}

export interface OpenedSandbox extends AgentSandbox, Pick<Home, "readRecords">, AsyncDisposable {
  refusedHosts(): string[];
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

/** Certificates, and proxies for an open network. Registry settings stay out, since they may hold a token for publishing. */
function connectionSettings(
  user: NodeJS.ProcessEnv,
  isOpen: boolean,
): { env: Record<string, string>; mounts: Mount[] } {
  const { env, mounts } = networkSettings(user, installRulesOf(ecosystems));
  const kept = Object.entries(env).filter(([name]) => (/_proxy$/i.test(name) ? isOpen : /cert|ca_bundle/i.test(name)));
  return {
    env: Object.fromEntries(kept),
    mounts: mounts.filter(({ target }) => kept.some(([, value]) => value === target)),
  };
}

/** A project that needs more for its tests needs it here too. */
function limitsOf({ project, seconds }: AgentSandboxOptions): Limits {
  const most = (key: keyof Limits) => Math.max(LIMITS[key], project?.limits[key] ?? 0);
  return { ...LIMITS, seconds, memory_mb: most("memory_mb"), processes: most("processes"), disk_mb: most("disk_mb") };
}

export async function openAgentSandbox(
  { name, program, login, sandbox, user, upstreams }: Installation,
  options: AgentSandboxOptions,
): Promise<OpenedSandbox> {
  const { project, network } = options;
  const isOpen = network !== undefined && network.hosts === undefined;
  const connection = connectionSettings(user, isOpen);
  const limits = limitsOf(options);
  const home = await openHome(options.parent);
  const mounts: Mount[] = [
    { source: home.path, target: INSIDE.home, writable: true },
    { ...options.copy, target: INSIDE.source },
    ...(project?.mounts ?? []),
    ...program.paths.map((path) => ({ source: path, target: path })),
    ...connection.mounts,
  ];
  const refused = new Set<string>();
  return {
    login,
    async run({ args = [], env, files, input, onStdout, macServices, signal }) {
      await home.write({ ...options.files, ...login.files, ...files });
      await using proxy =
        network?.hosts && (await (await import("./network/proxy.js")).openProxy(network.hosts, upstreams, refused));
      const stdout: Buffer[] = [];
      const exit = await (project?.environment.sandbox ?? sandbox).run({
        // The project's interpreter is first on PATH, and may be too old for the agent. An image has only one.
        argv: [...(project && sandbox.name !== "docker" ? program.interpreter : []), ...program.argv, ...args],
        cwd: INSIDE.source,
        // Reset times are printed in the local zone. husky would change .git/config at `npm install`.
        env: {
          NO_COLOR: "1",
          HUSKY: "0",
          TZ: "UTC",
          ...project?.environment.command.env,
          ...connection.env,
          ...login.env,
          ...proxy?.env,
          ...env,
        },
        path: project?.environment.command.path,
        toolchain: project
          ? joinToolchains([project.environment.command.toolchain, program.toolchain])
          : program.toolchain,
        mounts,
        network: isOpen,
        hostPorts: proxy?.hostPorts,
        macServices,
        limits,
        input,
        onStdout(chunk) {
          stdout.push(chunk);
          onStdout?.(chunk);
        },
        signal: signal ? AbortSignal.any([options.signal, signal]) : options.signal,
      });
      if (exit.limit === "time") throw timedOut(name, options.seconds);
      if (exit.limit) throw overLimit(name, exit.limit, limits);
      return { ...exit, stdout: decode(Buffer.concat(stdout)) };
    },
    read: home.read,
    readRecords: home.readRecords,
    refusedHosts: () => [...refused],
    [Symbol.asyncDispose]: home[Symbol.asyncDispose],
  };
}

function overLimit(name: string, limit: Limit, { output_mb, memory_mb, processes, disk_mb }: Limits): StepFailure {
  const message = `${name} passed the sandbox's limit on ${limit}, and was stopped.`;
  const hint = `An agent may print ${output_mb} MB, use ${memory_mb} MB of memory and ${processes} threads, and write ${disk_mb} MB.`;
  return new StepFailure(limit === "output" ? "MECHANICAL_OUTPUT_ERROR" : "RETRYABLE_AGENT_ERROR", message, hint);
}
