import type { Command } from "commander";
import type { AgentProbe, AgentStatus } from "../../app/agents/status.js";
import { UserError } from "../../core/errors.js";
import { GROUPS } from "../groups.js";
import { inSession } from "../session.js";
import { inert, printError, table } from "../terminal.js";

const BRIDGE_EXIT_CODES: Record<string, number> = { "no-command": 2, "no-json": 3 };
const NAME_ARGUMENT = ["<name>", "codex, claude, gemini, bob, agy or model"] as const;

const agentStatus = () => import("../../app/agents/status.js");

function renderAgents(agents: readonly AgentStatus[]): string {
  const rows = agents.map(({ name, readiness, detail, expires_at, authorized, preferred, verified }) => [
    name,
    readiness,
    preferred ? "preferred" : authorized ? "authorized" : "-",
    [detail, expires_at && `until ${expires_at}`, !verified && "never run against the real program"]
      .filter(Boolean)
      .join("; "),
  ]);
  return inert(table([["AGENT", "READINESS", "AUTO", "DETAIL"], ...rows]));
}

function renderProbes(probes: readonly AgentProbe[]): string {
  if (probes.length === 0) return "No agent's program is installed. The built-in agent needs none.";
  const rows = probes.map(({ name, ok, detail }) => [ok ? "✓" : "✗", name, detail]);
  return `${inert(table(rows))}\nNo login was checked, and no model was called.`;
}

function addAgentStatusCommands(agents: Command): void {
  agents
    .command("list", { isDefault: true })
    .description("show each agent's readiness, without starting any")
    .action((_flags, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const agents = await (await agentStatus()).listAgents(app);
        await show(
          { agents },
          () => `${renderAgents(agents)}\nNo model was called. Only a real run shows that an agent works.`,
        );
      }),
    );
  agents
    .command("doctor")
    .description("start each installed agent in the sandbox, offline, for its version")
    .option("--sandbox <name>", "use this sandbox")
    .action((flags: { sandbox?: string }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const checks = await (await agentStatus()).probeAgents(app, flags.sandbox);
        const ok = checks.every((check) => check.ok);
        await show({ ok, checks }, () => renderProbes(checks));
        process.exitCode = ok ? 0 : 1;
      }),
    );
  agents
    .command("route")
    .description("show which agent `--agent auto` would pick, and why")
    .action((_flags, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const route = await (await agentStatus()).routeAgent(app);
        await show(route, () => `${route.outcome}: ${route.reason}\n${route.hint}`.trim());
        process.exitCode = route.agent ? 0 : 1;
      }),
    );
  agents
    .command("authorize")
    .description("let `--agent auto` pick this agent")
    .argument(...NAME_ARGUMENT)
    .option("--prefer", "pick it before the others")
    .action((name: string, flags: { prefer?: boolean }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const agent = await (await agentStatus()).authorizeAgent(app, name, flags.prefer ?? false);
        await show(agent, () => renderAgents([agent]));
      }),
    );
  agents
    .command("revoke")
    .description("stop `--agent auto` from picking this agent")
    .argument(...NAME_ARGUMENT)
    .action((name: string, _flags, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const agent = await (await agentStatus()).revokeAgent(app, name);
        await show(agent, () => renderAgents([agent]));
      }),
    );
}

export function addAgentCommands(program: Command): void {
  addAgentStatusCommands(
    program.command("agents").helpGroup(GROUPS.jobs).description("list, check and authorize agents"),
  );
  program
    .command("bridge")
    .helpGroup(GROUPS.jobs)
    .description("let a program that reads stdin and prints JSON be a job's agent")
    .requiredOption("--env <variable>", "the variable that holds the program's command line")
    .action(async (flags: { env: string }) => {
      try {
        process.exitCode = await (await import("../../app/agents/bridge.js")).bridge(process.env, flags.env);
      } catch (error) {
        if (!(error instanceof UserError && error.code in BRIDGE_EXIT_CODES)) throw error;
        printError(error.notice);
        process.exitCode = BRIDGE_EXIT_CODES[error.code];
      }
    });
}
