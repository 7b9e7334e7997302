import { execFile } from "node:child_process";
import which from "which";
import { UserError } from "../../core/errors.js";
import { firstLine } from "../../core/text.js";
import type { Sandbox } from "../sandbox.js";
import { sandboxOf } from "../session.js";
import { type Client, startContainer } from "./backend.js";
import { type Engine, EXPIRY_LABEL } from "./options.js";

const CLIENT_VARIABLES = /^(PATH|HOME|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|DOCKER_\w+)$/;
const ANSWER_WITHIN_MS = 60_000;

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
  return sandboxOf(
    "docker",
    async (settings, reach) => {
      const { toolchain, signal } = settings;
      if (!images.has(toolchain.image)) await fetchImage(client, toolchain.image, signal);
      images.add(toolchain.image);
      return startContainer(client, engine, settings, reach);
    },
    "node",
  );
}
