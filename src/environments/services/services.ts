// A sandbox whose every session has fresh servers on its own loopback. They end with the session.
import { posix } from "node:path";
import { together, unique } from "../../core/collections.js";
import { type Notice, UserError } from "../../core/errors.js";
import { quoted, shellLine } from "../../core/shell.js";
import { INSIDE, type Mount, type Sandbox, type SandboxSession, type SessionSettings } from "../../sandbox/sandbox.js";
import { joinToolchains } from "../toolchains/provide.js";
import type { ChosenTool, Downloads, Host } from "../toolchains/tool.js";
import { detectServices, type ServiceRequest } from "./detect.js";
import { type ChosenServer, chooseServer, hostsFileOf, serviceFailure, templateOf } from "./provide.js";
import type { ServicePlan } from "./service.js";

const TEMPLATES = "/repopilot/templates";
const RUNNING = "/repopilot/services";

type ServiceHost = Host & { downloads: Downloads };

export interface Services {
  sandbox: Sandbox;
  /** All that tests could notice of them. */
  identity?: unknown;
  chosen: ChosenTool[];
  warnings: Notice[];
  /** Why those that were detected cannot be had. */
  missing?: Notice;
}

/** Seatbelt has no loopback of its own, and an image has none of the servers. */
export function checkSandbox(name: string, { services }: ServicePlan): void {
  if (name === "bubblewrap" || services.length === 0) return;
  const kinds = unique(services.map(({ kind }) => kind)).join(" and ");
  throw new UserError(
    "no-service",
    `The project uses ${kinds}, and the ${name} sandbox cannot run services.`,
    "Use the bubblewrap sandbox, on Linux.",
  );
}

function startLine({ service, server, tool }: ChosenServer): string {
  const places = { bin: tool.toolchain.bin[0] ?? "", data: `${RUNNING}/${service.port}` };
  const log = `${places.data}.log`;
  const script = (path: string) => {
    const file = quoted(posix.join(INSIDE.source, path));
    // Its errors are left for the tests to show, since a database that it makes may be there already.
    return `${path.endsWith(".sh") ? "bash" : `${shellLine(...(server.client?.(service, places) ?? []))} <`} ${file} || true`;
  };
  return [
    "set -e",
    `cp -a ${TEMPLATES}/${service.port} ${places.data}; : > ${log}`,
    `${shellLine(...server.start(service, places))} >> ${log} 2>&1 < /dev/null &`,
    `until grep -q ${quoted(server.ready)} ${log}; do kill -0 $! 2>/dev/null || { cat ${log}; exit 1; }; sleep 0.01; done`,
    ...(server.client ? service.scripts.map(script) : []),
  ].join("\n");
}

async function start(session: SandboxSession, chosen: ChosenServer): Promise<void> {
  const env = chosen.server.scriptVariables?.(chosen.service);
  const exit = await session.exec({ argv: ["sh", "-c", startLine(chosen)], cwd: "/tmp", env });
  // The session's next command reports a limit.
  if (exit.code !== 0 && !exit.limit) throw serviceFailure(chosen, "did not start", exit);
}

async function provideServices(sandbox: Sandbox, host: ServiceHost, plan: ServicePlan): Promise<Services> {
  checkSandbox(sandbox.name, plan);
  const servers: ChosenServer[] = [];
  const mounts: Mount[] = [{ target: RUNNING }];
  for (const service of plan.services) {
    const chosen = await chooseServer(host, service);
    servers.push(chosen);
    const template = await templateOf(sandbox, host.downloads, chosen);
    mounts.push({ source: template, target: `${TEMPLATES}/${service.port}` });
  }
  mounts.push(...unique(servers.flatMap(({ server }) => server.socketFolder ?? [])).map((target) => ({ target })));
  const names = unique(plan.services.flatMap(({ hosts }) => hosts));
  if (names.length > 0) mounts.push({ source: await hostsFileOf(host.downloads, names), target: "/etc/hosts" });
  const variables = Object.fromEntries(plan.variables.map(({ name, value }) => [name, value]));

  async function open(settings: SessionSettings): Promise<SandboxSession> {
    // With the host's network, these addresses would be those of the user's own servers.
    if (settings.network) return sandbox.open(settings);
    const session = await sandbox.open({
      ...settings,
      env: { ...variables, ...settings.env },
      mounts: [...settings.mounts, ...mounts],
      toolchain: joinToolchains([settings.toolchain, ...servers.map(({ tool }) => tool.toolchain)]),
    });
    try {
      await together(servers.map((each) => start(session, each)));
      return session;
    } catch (error) {
      await session[Symbol.asyncDispose]();
      throw error;
    }
  }
  return {
    sandbox: {
      name: sandbox.name,
      open,
      async run(command) {
        await using session = await open(command);
        return await session.exec(command);
      },
    },
    identity: [plan, servers.map(({ tool }) => tool.label)],
    chosen: servers.map(({ tool }) => tool),
    warnings: servers.flatMap(({ warning }) => warning ?? []),
  };
}

/** Tests may not need a service that was only detected, so they run without it. One that repopilot.yaml names must be had. */
export async function prepareServices(sandbox: Sandbox, host: ServiceHost, request: ServiceRequest): Promise<Services> {
  const plan = await detectServices(request);
  const none = { sandbox, chosen: [], warnings: [] };
  if (plan.services.length === 0) return none;
  try {
    return await provideServices(sandbox, host, plan);
  } catch (error) {
    if (!(error instanceof UserError) || request.config.services) throw error;
    const message = `Tests ran without the project's services. ${error.message}`;
    const hint = `${error.hint}\nIf the tests need none, commit a repopilot.yaml with: services: []`;
    return { ...none, missing: { code: "no-service", message, hint } };
  }
}
