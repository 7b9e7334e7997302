import { spawn } from "node:child_process";
import type { Command } from "commander";
import type { AgentHostName, GitHookName } from "../../app/hooks/hosts.js";
import type { HookChange } from "../../app/hooks/install.js";
import { UserError } from "../../core/errors.js";
import { GROUPS } from "../groups.js";
import { readText } from "../input.js";
import { showVerdict } from "../report.js";
import { inSession, interruption, listenForInterrupts } from "../session.js";
import { inert, paint, table } from "../terminal.js";

const HOSTS = "claude, codex, gemini, cursor, copilot, pre-commit or pre-push";
const installer = () => import("../../app/hooks/install.js");

async function renderChanges(changes: readonly HookChange[]): Promise<string> {
  const { diffLines } = await import("diff");
  const shown = changes.map(({ host, path, installed, before, after }) => {
    const lines = diffLines(before ?? "", after ?? "").flatMap(({ added, removed, value }) =>
      added || removed
        ? inert(value)
            .trimEnd()
            .split("\n")
            .map((line) => paint(added ? "green" : "red", `${added ? "+" : "-"} ${line}`))
        : [],
    );
    const state = `${before === after ? (installed ? "already installed" : "not installed") : installed ? "installed" : "uninstalled"}`;
    return [`${host}: ${state} (${inert(path)})`, ...lines].join("\n");
  });
  return shown.join("\n") || "No hook is installed.";
}

async function runForAgent(command: Command, host: AgentHostName, name: string | undefined): Promise<void> {
  const [{ AGENT_HOSTS }, events] = await Promise.all([
    import("../../app/hooks/hosts.js"),
    import("../../app/hooks/agent-events.js"),
  ]);
  const { C: folder = ".", db } = command.optsWithGlobals();
  listenForInterrupts();
  const event = { host, input: await readText("-"), options: { folder, db, signal: interruption.signal } };
  if (name === "warm") return events.warmBaseline(event);
  if (name !== "start" && name !== "stop")
    throw new UserError("bad-usage", "An agent's hook needs its event.", "Give start or stop.");
  const reply = await events.answerEvent(name, event);
  if (name === "start" && !reply.toPerson) {
    const args = process.argv.slice(1).map((word) => (word === "start" ? "warm" : word));
    const warming = spawn(process.execPath, args, { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    warming.on("error", () => {}).unref();
    warming.stdin.on("error", () => {}).end(event.input);
  }
  // Two of the hosts have no field for the person, and show or log this instead.
  if (reply.toPerson) process.stderr.write(`${inert(reply.toPerson)}\n`);
  process.stdout.write(`${JSON.stringify(AGENT_HOSTS[host].answer(reply))}\n`);
}

function runForGit(command: Command, hook: GitHookName): Promise<void> {
  return inSession(command, async (session) => {
    const { app } = session;
    const [{ requestsOfGitHook }, { verify }] = await Promise.all([
      import("../../app/hooks/git-events.js"),
      import("../../app/proofs/verify.js"),
    ]);
    const input = hook === "pre-push" && !app.env.PRE_COMMIT_TO_REF ? await readText("-") : "";
    for (const request of await requestsOfGitHook(app, hook, input)) {
      const verified = await verify(app, request).catch((error) =>
        error instanceof UserError && error.code === "no-commits" ? undefined : Promise.reject(error),
      );
      // Neither a first commit nor a new message has a change to judge.
      if (!verified || verified.attempt.reasons.some(({ code }) => code === "empty-patch")) continue;
      await showVerdict(session, verified.run);
      process.exitCode ||= verified.run.exit_code;
    }
    if (process.exitCode) process.stderr.write("To go on regardless, give git --no-verify.\n");
  });
}

export function addHookCommands(program: Command): void {
  const hooks = program
    .command("hooks")
    .helpGroup(GROUPS.everyday)
    .description("prove an agent's work whenever it stops, or yours before a commit or push");
  const changing = (name: "install" | "uninstall", description: string, unnamed: string) =>
    hooks
      .command(name)
      .description(description)
      .argument("[host]", `${HOSTS} (default: ${unnamed})`)
      .action((host: string | undefined, _, command: Command) =>
        inSession(command, async ({ app, show }) => {
          const changes = await (await installer())[`${name}Hooks`](app, host);
          await show({ hooks: changes }, () => renderChanges(changes));
        }),
      );
  changing("install", "add the hook to the project's settings", "the agents that the project has settings for");
  changing("uninstall", "take the hook out again", "all");
  hooks
    .command("status")
    .description("say where the hook is installed")
    .argument("[host]", HOSTS)
    .action((host: string | undefined, _, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const found = await (await installer()).hookStatuses(app, host);
        await show({ hooks: found }, () =>
          table(found.map((each) => [each.host, each.installed ? "installed" : "-", inert(each.path)])),
        );
      }),
    );
  hooks
    .command("run", { hidden: true })
    .argument("<host>")
    .argument("[event...]")
    .action(async (host: string, [event]: string[], _, command: Command) => {
      const { isAgentHost, isGitHook } = await import("../../app/hooks/hosts.js");
      if (isAgentHost(host)) return runForAgent(command, host, event);
      if (isGitHook(host)) return runForGit(command, host);
      throw new UserError("bad-usage", `"${host}" is not a host of hooks.`, `Name one of: ${HOSTS}.`);
    });
}
