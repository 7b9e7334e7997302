import { spawn } from "node:child_process";
import { hasCode, UserError } from "../core/errors.js";

export interface GitOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: Uint8Array | string;
  signal?: AbortSignal;
}

export class GitError extends Error {
  constructor(
    args: readonly string[],
    readonly stderr: string,
    readonly stdout = "",
  ) {
    super(`git ${args.join(" ")}: ${stderr}`);
  }
}

/** Inside a git hook these point at one repository, and would redirect every command to it. */
const LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|PREFIX)$/;

function endGroup(leader: number): void {
  try {
    process.kill(-leader);
  } catch (error) {
    if (!hasCode(error, "ESRCH", "EPERM")) throw error;
  }
}

export function git(args: readonly string[], { cwd, env, input, signal }: GitOptions): Promise<Buffer> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATION.test(name)));
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, {
      cwd,
      signal,
      // Its own process group: Ctrl-C reaches us alone, and we stop at a point of our choosing.
      detached: true,
      env: { ...inherited, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...env },
    });
    const out: Buffer[] = [];
    const err: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => out.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => err.push(chunk));
    child.on("error", (error) => {
      // A helper such as git-remote-https outlives git, and its open pipes would keep this process from ending.
      if (signal?.aborted && child.pid) endGroup(child.pid);
      const missing = new UserError("no-git", `git could not be started in ${cwd}.`, "Install git 2.30 or later.");
      reject(hasCode(error, "ENOENT") ? missing : error);
    });
    child.on("close", (code) => {
      if (code === 0) resolve(Buffer.concat(out));
      else reject(new GitError(args, Buffer.concat(err).toString().trim(), Buffer.concat(out).toString()));
    });
    // git may stop reading early; its exit code tells why.
    child.stdin.on("error", () => {}).end(input);
  });
}

export async function gitText(args: readonly string[], options: GitOptions): Promise<string> {
  return (await git(args, options)).toString().replace(/\n$/, "");
}

/** For `.catch`: git saying no gives undefined, and any other failure stays one. */
export function ifRefused(error: unknown): undefined {
  if (error instanceof GitError) return undefined;
  throw error;
}

/** The fields of `-z` output. */
export function fields(output: Buffer): string[] {
  return output.toString().split("\0").slice(0, -1);
}
