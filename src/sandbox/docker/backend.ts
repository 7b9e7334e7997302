// A session is one container. Its first command starts the container, and the others come by `docker exec`.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFile, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../core/errors.js";
import type { Limit } from "../../core/evidence.js";
import { packagePath } from "../../core/package.js";
import { firstLine } from "../../core/text.js";
import { writableSources } from "../command.js";
import { EXIT_KILLED, launch, type Output } from "../process.js";
import { type Command, INSIDE, type Mount, type SessionSettings } from "../sandbox.js";
import type { Backend } from "../session.js";
import { commandLine, dockerOptions, type Engine, supervisorArguments } from "./options.js";
import { reportFilter } from "./reports.js";

/** Systems give these to no group, and a rootless engine still maps them. */
const SPARE_GROUPS = { first: 60600, count: 500 };
const LIMIT_REPORT_MS = 2000;

export interface Client {
  program: string;
  env: NodeJS.ProcessEnv;
}

/** An image does not know the user, and programs that ask who they are would fail. */
async function accountMounts(scratch: string, { uid, gid }: Engine): Promise<Mount[]> {
  const files = { passwd: `sandbox:x:${uid}:${gid}:Sandbox:${INSIDE.home}:/bin/sh\n`, group: `sandbox:x:${gid}:\n` };
  for (const [name, content] of Object.entries(files)) await writeFile(join(scratch, name), content);
  return Object.keys(files).map((name) => ({ source: join(scratch, name), target: `/etc/${name}` }));
}

function cannotStart(complaint: string): UserError {
  const hint = "The image needs /bin/sh, and the daemon must see this machine's files at their own paths.";
  return new UserError("no-sandbox", `Docker cannot start the container: ${firstLine(complaint, 400)}`, hint);
}

/** Sends a command to supervise.sh. `code` is undefined if the client ends and no exit code was reported. */
function supervise(client: Client, args: string[], command: Command, output: Output, reach: (limit: Limit) => void) {
  const marker = randomUUID();
  let [onStart, onCode] = [() => {}, (_code: number) => {}];
  const started = new Promise<void>((resolve) => (onStart = resolve));
  const reported = new Promise<number>((resolve) => (onCode = resolve));
  let openStreams = 2;
  const onReport = (report: string) => {
    if (report === "started") onStart();
    else if (report === "memory" || report === "processes") reach(report);
    else if (--openStreams === 0) onCode(Number(report));
  };
  const { child, exited } = launch(
    { argv: [client.program, ...args], env: client.env, preamble: commandLine(command, marker), input: command.input },
    { stdout: reportFilter(marker, output.stdout, onReport), stderr: reportFilter(marker, output.stderr, onReport) },
  );
  const gone = exited.then(() => undefined);
  const hasStarted = Promise.race([started.then(() => true), gone]);
  return { child, exited, hasStarted, code: Promise.race([reported, gone]) };
}

export async function startContainer(
  client: Client,
  engine: Engine,
  settings: SessionSettings,
  reach: (limit: Limit) => void,
): Promise<Backend> {
  const name = `repopilot-${randomUUID()}`;
  const scratch = await mkdtemp(join(tmpdir(), "repopilot-docker-"));
  const mounts = [...(await accountMounts(scratch, engine)), ...settings.mounts];
  const options = dockerOptions({ ...settings, mounts }, engine);
  // Killing the client leaves a container running. The keeper outlives us, however we end.
  const keeper = spawn("/bin/sh", [packagePath("assets/docker/keep.sh"), client.program, name, scratch, ...options], {
    detached: true,
    cwd: "/",
    env: client.env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const removed = once(keeper, "exit");
  const clients: ReturnType<typeof supervise>[] = [];
  let ended = false;
  let later = 0;
  async function end(): Promise<void> {
    ended = true;
    for (const { child } of clients) child.kill("SIGKILL");
    keeper.stdin.destroy();
    await removed;
  }
  const complaint = await text(keeper.stdout);
  if (complaint) {
    await end();
    throw cannotStart(complaint);
  }

  async function execFirst(command: Command, output: Output): Promise<number> {
    let said: string | undefined;
    const stderr = (chunk: Buffer) => {
      said ||= chunk.toString();
      output.stderr(chunk);
    };
    const first = supervise(
      client,
      ["start", "--attach", "--interactive", name],
      command,
      { ...output, stderr },
      reach,
    );
    clients.push(first);
    if (!(await first.hasStarted) && !ended) throw cannotStart(said ?? "");
    return (await first.code) ?? ((await first.exited) || EXIT_KILLED);
  }

  /** With a group ID of its own, a command cannot trace another's processes or open what they hold open. */
  async function newAccount(): Promise<string> {
    const gid = SPARE_GROUPS.first + (later++ % SPARE_GROUPS.count);
    await appendFile(join(scratch, "group"), `sandbox${gid}:x:${gid}:\n`);
    return `${engine.uid}:${gid}`;
  }

  return {
    writable: writableSources(settings.mounts),
    async exec(command, output) {
      const [first] = clients;
      if (!first) return execFirst(command, output);
      const [user] = await Promise.all([newAccount(), first.hasStarted]);
      if (ended) return EXIT_KILLED;
      const args = ["exec", "--interactive", "--user", user, name, "/bin/sh", ...supervisorArguments()];
      const next = supervise(client, args, command, output, reach);
      clients.push(next);
      const code = await next.code;
      if (code !== undefined) return code;
      // If a limit took the supervisor, the first process says so as it ends.
      await Promise.race([first.exited, sleep(LIMIT_REPORT_MS, undefined, { ref: false })]);
      return (await next.exited) || EXIT_KILLED;
    },
    end,
  };
}
