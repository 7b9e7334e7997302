import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import which from "which";
import { UserError } from "../../core/errors.js";
import type { Limit } from "../../core/evidence.js";
import { packagePath } from "../../core/package.js";
import { firstLine, lastLines } from "../../core/text.js";
import { checkWords, writableSources } from "../command.js";
import { runProcess } from "../process.js";
import { type Command, type Exit, INSIDE, type Mount, type Sandbox } from "../sandbox.js";
import { commandScript, dockerOptions, type Engine, EXPIRY_LABEL } from "./options.js";

const CLIENT_VARIABLES = /^(PATH|HOME|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|DOCKER_\w+)$/;
const ANSWER_WITHIN_MS = 60_000;
/** What supervise.sh prints. */
const LIMIT_REACHED = /^\[sandbox: reached the (memory|processes) limit\]$/m;

interface Client {
  program: string;
  env: NodeJS.ProcessEnv;
}

function ask({ program, env }: Client, args: string[], signal = AbortSignal.timeout(ANSWER_WITHIN_MS)) {
  return new Promise<{ answer: string; complaint?: string }>((resolve) => {
    execFile(program, args, { env, signal, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ answer: stdout.trim(), complaint: error ? firstLine(stderr || error.message, 400) : undefined }),
    );
  });
}

async function findEngine(client: Client): Promise<Engine> {
  const format = "{{.NCPU}} {{.MemoryLimit}} {{.PidsLimit}} {{.CPUCfsQuota}} {{.SecurityOptions}}";
  // `docker info` exits 0 without a daemon.
  const reached = await ask(client, ["version", "--format", "{{.Server.Os}}"]);
  if (reached.answer !== "linux") {
    const hint = "Start Docker with Linux containers, and check that `docker version` works for this user.";
    throw new UserError("no-sandbox", `Docker cannot be used: ${reached.complaint ?? reached.answer}`, hint);
  }
  const { answer } = await ask(client, ["info", "--format", format]);
  const [cpus, ...holdsLimits] = answer.split(" ", 4);
  if (holdsLimits.join() !== "true,true,true") {
    const hint = "Give it the memory, pids and cpu cgroup controllers (see `docker info`), or use another sandbox.";
    throw new UserError("no-sandbox", "This Docker cannot limit memory, processes and CPU.", hint);
  }
  // In a rootless engine, a container's root is the user.
  const [uid = 0, gid = 0] = answer.includes("name=rootless") ? [] : [process.getuid?.(), process.getgid?.()];
  return { cpus: Number(cpus), uid, gid };
}

/** What a power cut left, which no keeper could remove. */
async function removeExpired(client: Client): Promise<void> {
  const format = `{{.ID}} {{.Label "${EXPIRY_LABEL}"}}`;
  const { answer } = await ask(client, ["ps", "--all", "--filter", `label=${EXPIRY_LABEL}`, "--format", format]);
  const rows = answer.split("\n").map((line) => line.split(" "));
  const expired = rows.flatMap(([id = "", expiry]) => (Number(expiry) < Date.now() ? [id] : []));
  if (expired.length > 0) await ask(client, ["rm", "--force", "--volumes", ...expired]);
}

async function fetchImage(client: Client, image: string, signal = new AbortController().signal): Promise<void> {
  if (!(await ask(client, ["image", "inspect", "--format", "{{.Id}}", "--", image])).complaint) return;
  const { complaint } = await ask(client, ["pull", "--quiet", "--", image], signal);
  signal.throwIfAborted();
  if (!complaint) return;
  const hint = `Check that \`docker pull ${image}\` works, or set \`image\` in repopilot.yaml.`;
  throw new UserError("no-image", `The image ${image} cannot be pulled: ${complaint}`, hint);
}

/** An image does not know the user, and programs that ask who they are would fail. */
async function accountMounts(scratch: string, { uid, gid }: Engine): Promise<Mount[]> {
  const files = { passwd: `sandbox:x:${uid}:${gid}:Sandbox:${INSIDE.home}:/bin/sh\n`, group: `sandbox:x:${gid}:\n` };
  for (const [name, content] of Object.entries(files)) await writeFile(join(scratch, name), content);
  return Object.keys(files).map((name) => ({ source: join(scratch, name), target: `/etc/${name}` }));
}

async function run(client: Client, engine: Engine, command: Command): Promise<Exit> {
  const name = `repopilot-${randomUUID()}`;
  const scratch = await mkdtemp(join(tmpdir(), "repopilot-docker-"));
  const mounts = [...(await accountMounts(scratch, engine)), ...command.mounts];
  const options = dockerOptions({ ...command, mounts }, engine);
  // Killing the client leaves a container running. The keeper outlives us, however we end.
  const keeper = spawn("/bin/sh", [packagePath("assets/docker/keep.sh"), client.program, name, scratch, ...options], {
    detached: true,
    cwd: "/",
    env: { ...client.env, REPOPILOT_COMMAND: commandScript(command) },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const removed = once(keeper, "exit");
  try {
    const complaint = await text(keeper.stdout);
    if (complaint) throw cannotStart(complaint);
    const argv = [client.program, "start", "--attach", "--interactive", name];
    const exit = await runProcess({ argv, env: client.env, writable: writableSources(command.mounts) }, command);
    if (exit.code === 1 && /^Error response from daemon: /.test(exit.output)) throw cannotStart(exit.output);
    const limit = exit.limit ?? (LIMIT_REACHED.exec(lastLines(exit.output, 50))?.[1] as Limit | undefined);
    return { ...exit, limit, code: limit ? exit.code || 1 : exit.code };
  } finally {
    keeper.stdin.destroy();
    await removed;
  }
}

function cannotStart(complaint: string): UserError {
  const hint = "The image needs /bin/sh, and the daemon must see this machine's files at their own paths.";
  return new UserError("no-sandbox", `Docker cannot start the container: ${firstLine(complaint, 400)}`, hint);
}

export async function openDocker(): Promise<Sandbox> {
  const program = await which("docker", { nothrow: true });
  if (!program) {
    const hint = "Install Docker, or leave out --sandbox docker.";
    throw new UserError("no-sandbox", "Docker is not installed, and nothing runs without a sandbox.", hint);
  }
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => CLIENT_VARIABLES.test(name)));
  const client = { program, env };
  const engine = await findEngine(client);
  await removeExpired(client);
  const images = new Set<string>();
  return {
    name: "docker",
    async run(command) {
      const { toolchain, signal } = command;
      checkWords(command);
      signal?.throwIfAborted();
      if (!images.has(toolchain.image)) await fetchImage(client, toolchain.image, signal);
      images.add(toolchain.image);
      return run(client, engine, command);
    },
  };
}
