import { once } from "node:events";
import { type Command, InvalidArgumentError } from "commander";
import type { ServerGrants } from "../../core/server-grants.js";
import type { RunningServer } from "../../http/server.js";
import { type GrantFlags, serverGrantsOf, withGrantFlags } from "../grant-flags.js";
import { GROUPS } from "../groups.js";
import { collect, count } from "../options.js";
import { inSession } from "../session.js";
import { paint, table } from "../terminal.js";

interface ServeFlags extends GrantFlags {
  host: string;
  port: number;
  publicUrl?: URL[];
  allowHost?: string[];
  concurrency: number;
  mcpReadOnly?: boolean;
}

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError("It must be a port, from 0 to 65535.");
}

function origins(text: string, earlier: URL[] = []): URL[] {
  if (/^https?:\/\/[^/@?#]+\/?$/i.test(text) && URL.canParse(text)) return [...earlier, new URL(text)];
  throw new InvalidArgumentError("It must be a URL with no path, such as https://repopilot.example.com.");
}

/** A token that the user chose is not printed, since a log may keep it. */
function addressesOf({ url, generated: { token, mcpToken } }: RunningServer) {
  return { url, token, sign_in_url: token && `${url}/#token=${token}`, mcp_token: mcpToken };
}

function renderStart(addresses: ReturnType<typeof addressesOf>, grants: ServerGrants): string {
  const { url, sign_in_url, mcp_token } = addresses;
  const without = [
    grants.live_provider ? "" : "tasks only get a plan (--allow-live-provider)",
    grants.apply ? "" : "nothing can be applied (--apply)",
  ].filter(Boolean);
  const rows = [
    ["Review page", sign_in_url ? paint("cyan", sign_in_url) : `${paint("cyan", url)} (sign in with REPOPILOT_TOKEN)`],
    ["API", `${url}/docs`],
    ["MCP", `${url}/mcp${mcp_token ? ` with the token ${mcp_token}` : ""}`],
    ...without.map((limit, index) => [index === 0 ? "Not granted" : "", paint("dim", limit)]),
  ];
  return table(rows);
}

export function addServeCommands(program: Command): void {
  const command = program
    .command("serve")
    .helpGroup(GROUPS.everyday)
    .description("serve the review page, the HTTP API and MCP over HTTP")
    .option("--port <n>", "the port to listen on; 0 picks a free one", port, 8000)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--public-url <url>", "another address by which the server is reached (repeatable)", origins)
    .option("--concurrency <n>", "runs that are worked on at once", count, 2)
    .option("--mcp-read-only", "leave out the MCP tools that write to GitHub")
    .option("--allow-host <host>", "a host to clone from, or none (repeatable; default: github.com)", collect);
  withGrantFlags(command).action((flags: ServeFlags) =>
    inSession(command, async ({ app, show }) => {
      const [{ startServer }, { jsonLog }] = await Promise.all([
        import("../../http/server.js"),
        import("../../app/monitoring/log.js"),
      ]);
      const hosts = (flags.allowHost ?? ["github.com"]).filter((host) => host.toLowerCase() !== "none");
      const grants = { ...serverGrantsOf(flags), hosts };
      await using server = await startServer(app, {
        host: flags.host,
        port: flags.port,
        publicUrls: flags.publicUrl ?? [],
        concurrency: flags.concurrency,
        grants,
        isMcpReadOnly: flags.mcpReadOnly ?? false,
        log: jsonLog(process.stderr),
      });
      await show(addressesOf(server), () => renderStart(addressesOf(server), grants));
      if (!app.signal.aborted) await once(app.signal, "abort");
    }),
  );
}
