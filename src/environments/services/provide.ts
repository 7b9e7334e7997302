// Gets each service's server, and the initialised data that every suite starts from.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ifUserError, type Notice, UserError } from "../../core/errors.js";
import { hashJson } from "../../core/hash.js";
import { redact } from "../../core/secrets.js";
import { lastLines } from "../../core/text.js";
import { DEFAULT_LIMITS, type Exit, type Sandbox } from "../../sandbox/sandbox.js";
import { sealedFolder } from "../sealed.js";
import { provideTool } from "../toolchains/provide.js";
import type { Downloads, Host, ProvidedTool } from "../toolchains/tool.js";
import { pin, requirement } from "../toolchains/versions.js";
import { mariadb, mysql } from "./servers/mysql.js";
import { postgresql } from "./servers/postgresql.js";
import { redis } from "./servers/redis.js";
import type { Server } from "./servers/server.js";
import type { Service, ServiceKind } from "./service.js";

const SERVERS: Record<ServiceKind, Server> = { postgresql, mysql, mariadb, redis };
const DATA = "/repopilot/data";

export interface ChosenServer {
  service: Service;
  server: Server;
  tool: ProvidedTool;
  /** Set if it is not what the project names. */
  warning?: Notice;
}

export function serviceFailure({ tool }: ChosenServer, what: string, { output }: Exit): UserError {
  return new UserError(
    "service-failed",
    redact(`${tool.label} ${what}:\n${lastLines(output, 10).slice(-2000)}`),
    "`services` in repopilot.yaml overrides what was detected. See docs/configuration.md.",
  );
}

export async function chooseServer(host: Host, service: Service): Promise<ChosenServer> {
  const { kind, version, sources } = service;
  const [source = ""] = sources;
  const provide = async (server: Server, wanted = pin(version, source, 1), on = host) => ({
    service,
    server,
    tool: await provideTool(on, server.tool(service), wanted),
  });
  const server = SERVERS[kind];
  const isOnOffer = kind !== "mariadb" && !(Number.parseInt(version ?? "", 10) < Number(server.oldest));
  if (isOnOffer) return provide(server);
  const withoutDownloads = { ...host, downloads: undefined };
  const own = await provide(server, undefined, withoutDownloads).catch(ifUserError);
  if (own) return own;
  const nearest =
    kind === "mariadb"
      ? ((await provide(mariadb, [], withoutDownloads).catch(ifUserError)) ?? (await provide(mysql, [])))
      : await provide(server, requirement(server.oldest, "the oldest on conda-forge", true));
  const named = [kind, version].join(" ").trim();
  const warning = {
    code: "other-version",
    message: `${source} names ${named}, which neither this machine nor conda-forge has. Tests ran on ${nearest.tool.label}.`,
    hint: `Install ${named} and put it on PATH.`,
  };
  return { ...nearest, warning };
}

/** The folder that each session copies. */
export async function templateOf(sandbox: Sandbox, downloads: Downloads, chosen: ChosenServer): Promise<string> {
  const { service, server, tool } = chosen;
  const line = server.initialise?.(service, { bin: tool.toolchain.bin[0] ?? "", data: DATA });
  const place = await sealedFolder(downloads.cacheFolder, `template_${hashJson([tool.label, line])}`, async (made) => {
    await mkdir(join(made, "data"), { mode: 0o700 });
    if (!line) return;
    downloads.progress(`Initialising ${tool.label}`);
    const exit = await sandbox.run({
      argv: ["sh", "-c", line],
      cwd: "/tmp",
      env: {},
      toolchain: tool.toolchain,
      mounts: [{ source: join(made, "data"), target: DATA, writable: true }, { target: server.socketFolder ?? "/tmp" }],
      network: false,
      limits: DEFAULT_LIMITS,
      signal: downloads.signal,
    });
    if (exit.code !== 0) throw serviceFailure(chosen, "could not be initialised", exit);
  });
  return join(place, "data");
}

/** A hosts file that gives these names to the loopback. */
export async function hostsFileOf({ cacheFolder }: Downloads, names: readonly string[]): Promise<string> {
  const text = `127.0.0.1 ${["localhost", "sandbox", ...names].join(" ")}\n::1 ip6-localhost\n`;
  const place = await sealedFolder(cacheFolder, `hosts_${hashJson(text)}`, (made) =>
    writeFile(join(made, "hosts"), text),
  );
  return join(place, "hosts");
}
