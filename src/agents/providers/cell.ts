// One start of an agent's program in the sandbox, with a throwaway home.
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { UserError } from "../../core/errors.js";
import { StepFailure } from "../../core/run.js";
import { decode } from "../../core/text.js";
import { networkSettings } from "../../environments/registries.js";
import { temporaryFolder } from "../../git/temporary.js";
import { readBack } from "../../sandbox/read-back.js";
import { DEFAULT_LIMITS, INSIDE, type Mount, type Sandbox } from "../../sandbox/sandbox.js";
import { timedOut } from "../failures.js";
import { variables } from "./login.js";
import type { Program } from "./program.js";
import type { Cell, Login } from "./provider.js";

const MAX_OUTPUT_MB = 64;
/** Agents' runtimes reserve far more than they use. */
const MEMORY_MB = 16_384;

/** An agent's program, ready to start. */
export interface Installation {
  name: string;
  program: Program;
  login: Login;
  sandbox: Sandbox;
  user: NodeJS.ProcessEnv;
}

export interface Stay {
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
  const { env, mounts } = networkSettings(user);
  const kept = Object.entries(env).filter(([name]) => /_proxy$|cert|ca_bundle/i.test(name));
  return {
    env: Object.fromEntries(kept),
    mounts: mounts.filter(({ target }) => kept.some(([, value]) => value === target)),
  };
}

export async function openCell(
  { name, program, login, sandbox, user }: Installation,
  stay: Stay,
): Promise<Cell & AsyncDisposable> {
  const home = await temporaryFolder(stay.parent);
  const connection = connectionSettings(user);
  const mounts: Mount[] = [
    { source: home.path, target: INSIDE.home, writable: true },
    { ...stay.copy, target: INSIDE.source },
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
      const flood = new AbortController();
      const stdout: Buffer[] = [];
      let bytes = 0;
      const exit = await sandbox.run({
        argv: [...program.argv, ...args],
        cwd: INSIDE.source,
        // Reset times are printed in the local zone. husky would change .git/config at `npm install`.
        env: { TZ: "UTC", NO_COLOR: "1", HUSKY: "0", ...connection.env, ...login.env, ...env },
        toolchain: program.toolchain,
        mounts,
        network: stay.network,
        limits: { ...DEFAULT_LIMITS, memory_mb: MEMORY_MB, seconds: stay.seconds },
        input,
        onStdout(chunk) {
          bytes += chunk.length;
          if (bytes > MAX_OUTPUT_MB * 2 ** 20) return flood.abort(flooded(name));
          stdout.push(chunk);
          onStdout?.(chunk);
        },
        signal: AbortSignal.any([stay.signal, flood.signal, ...(signal ? [signal] : [])]),
      });
      if (exit.limit === "time") throw timedOut(name, stay.seconds);
      return { ...exit, stdout: decode(Buffer.concat(stdout)) };
    },
    async read(path) {
      const bytes = await readBack(home.path, path);
      return bytes && decode(bytes);
    },
    [Symbol.asyncDispose]: home[Symbol.asyncDispose],
  };
}

function flooded(name: string): StepFailure {
  const message = `${name} printed more than ${MAX_OUTPUT_MB} MB, and was stopped.`;
  return new StepFailure("MECHANICAL_OUTPUT_ERROR", message, "Run it by hand to see what it prints.");
}
