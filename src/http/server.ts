import { randomBytes } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { App } from "../app/app.js";
import { type Log, logRuns } from "../app/monitoring/log.js";
import { openMetrics } from "../app/monitoring/metrics.js";
import { refusalOf } from "../app/server/actions.js";
import { Background } from "../app/server/background.js";
import type { ServerContext } from "../app/server/use-cases.js";
import { messageOf, UserError } from "../core/errors.js";
import { createApi } from "./api.js";
import type { Tokens } from "./guards.js";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

/** On every reply. */
const HEADERS = new Map([
  ["content-security-policy", POLICY.join("; ")],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "no-referrer"],
  ["cross-origin-resource-policy", "same-origin"],
  ["cache-control", "no-store"],
]);

export interface ServerOptions {
  host: string;
  port: number;
  publicUrls: readonly URL[];
  concurrency: number;
  grants: ServerContext["grants"];
  isMcpReadOnly: boolean;
  log: Log;
}

export interface RunningServer extends Tokens, AsyncDisposable {
  url: string;
  /** The tokens that the user did not choose. */
  generated: Partial<Tokens>;
}

function givenToken({ env }: App, name: string): string | undefined {
  const token = env[name]?.trim();
  if (!token || /^[!-~]+$/.test(token)) return token || undefined;
  const hint = "Use letters, digits and punctuation, such as `openssl rand -hex 32` gives.";
  throw new UserError("bad-setting", `${name} holds a character that a header cannot carry.`, hint);
}

function tokensOf(app: App): Pick<RunningServer, keyof Tokens | "generated"> {
  const [token, mcpToken] = [givenToken(app, "REPOPILOT_TOKEN"), givenToken(app, "REPOPILOT_MCP_TOKEN")];
  const random = () => randomBytes(32).toString("base64url");
  const tokens = { token: token ?? random(), mcpToken: mcpToken ?? random() };
  // A user who chooses the main token keeps tokens out of the output.
  return { ...tokens, generated: token ? {} : { ...tokens, ...(mcpToken && { mcpToken: undefined }) } };
}

/** Disposing of it cuts off the work under way, which the next server takes up again. */
export async function startServer(outer: App, options: ServerOptions): Promise<RunningServer> {
  const { host, port, grants, log } = options;
  const tokens = tokensOf(outer);
  const stopping = new AbortController();
  const app = { ...outer, progress: () => {}, signal: AbortSignal.any([outer.signal, stopping.signal]) };
  // Every open stream listens to it.
  setMaxListeners(0, app.signal);

  const server = createServer();
  await once(server.listen(port, host), "listening").catch((error) => {
    const message = `The server cannot listen on ${host}, port ${port}: ${messageOf(error)}`;
    throw new UserError("cannot-listen", message, "Pick another --port or --host.");
  });
  const { address, port: bound } = server.address() as AddressInfo;
  const name = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  const url = new URL(`http://${name}:${bound}`);

  const onError = (error: unknown, run_id?: string) => {
    const stack = error instanceof Error && !(error instanceof UserError) ? error.stack : undefined;
    log("error", "error", { run_id, message: messageOf(error), stack });
  };
  const [metrics, runLog] = [openMetrics(app), logRuns(app, log)];
  const background = new Background(app, {
    // Workers have bounds of their own.
    concurrency: app.queue ? Infinity : options.concurrency,
    onError,
    mayDrive: async (stored) => !(await refusalOf(app, grants, stored, "resume")),
  });
  const underWay = new Set<Promise<unknown>>();
  const track = (work: Promise<unknown>) => {
    const done = work.catch(() => {}).finally(() => underWay.delete(done));
    underWay.add(done);
  };
  const [publicUrls, mcp] = [[url, ...options.publicUrls], { readOnly: options.isMcpReadOnly, onCall: track }];
  const answer = getRequestListener(
    createApi({ app, grants, background }, { tokens, publicUrls, metrics, mcp, onError }).fetch,
  );
  server.on("request", (request, response) => track(answer(request, response.setHeaders(HEADERS))));

  return {
    url: url.origin,
    ...tokens,
    async [Symbol.asyncDispose]() {
      stopping.abort();
      server.close();
      await background[Symbol.asyncDispose]();
      server.closeAllConnections();
      // An apply must be rolled back before the store closes.
      await Promise.all(underWay);
      for (const each of [metrics, runLog]) each[Symbol.dispose]();
    },
  };
}
