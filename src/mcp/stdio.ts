import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { App } from "../app/app.js";
import { repositoryHere } from "../app/runs/runs.js";
import { Background } from "../app/server/background.js";
import { messageOf } from "../core/errors.js";
import { redact } from "../core/secrets.js";
import type { ServerGrants } from "../core/server-grants.js";
import { createMcpServer } from "./server.js";
import type { McpHost } from "./tool.js";

const CONCURRENT_RUNS = 2;

/** stdout carries the protocol. */
const log = (error: unknown) => process.stderr.write(`repopilot mcp: ${redact(messageOf(error))}\n`);

function untilAborted(signal: AbortSignal): Promise<unknown> {
  return signal.aborted ? Promise.resolve() : new Promise((resolve) => signal.addEventListener("abort", resolve));
}

/** Serves until the client leaves or `app.signal` aborts, and then waits for calls and runs to stop. */
export async function serveOverStdio(app: App, grants: ServerGrants, readOnly: boolean): Promise<void> {
  const here = await repositoryHere(app);
  const [started, calls] = [new Set<string>(), new Set<Promise<unknown>>()];
  await using background = new Background(app, {
    concurrency: CONCURRENT_RUNS,
    mayDrive: async ({ run }) => started.has(run.id),
    onError: log,
  });
  const host: McpHost = {
    app,
    readOnly,
    grants: { ...grants, paths: here ? [here, ...grants.paths] : grants.paths },
    background: {
      progressOf: (id) => background.progressOf(id),
      adopt(id) {
        started.add(id);
        return background.adopt(id);
      },
    },
    onCall(work) {
      calls.add(work);
      Promise.allSettled([work]).then(() => calls.delete(work));
    },
  };
  const transport = new StdioServerTransport();
  const connection = serveStdio(() => createMcpServer(host), { transport, onerror: log });
  const left = new AbortController();
  const { onclose } = transport;
  transport.onclose = () => {
    onclose?.();
    left.abort();
  };
  await untilAborted(AbortSignal.any([app.signal, left.signal]));
  await connection.close();
  await Promise.allSettled(calls);
}
