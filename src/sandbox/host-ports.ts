// Lets a session with a loopback of its own reach chosen ports of the host's. Inside, a relay listens on each port and
// passes connections to a Unix socket, which is a file and so crosses the boundary. Outside, we pass them on.
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../core/errors.js";
import { packagePath } from "../core/package.js";
import type { Exit, SandboxSession, SessionSettings } from "./sandbox.js";

const [RELAY, SOCKETS] = ["/repopilot/relay.cjs", "/repopilot/ports"];

type Open = (settings: SessionSettings) => Promise<SandboxSession>;

/** A socket for each port, in a folder with a path that is short enough for one. */
async function serveSockets(ports: readonly number[]): Promise<{ folder: string } & AsyncDisposable> {
  const folder = await mkdtemp(join(tmpdir(), "repopilot-ports-"));
  const clients = new Set<Socket>();
  const servers = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (client) => {
      const target = connect({ port, host: "localhost", autoSelectFamily: true, allowHalfOpen: true });
      clients.add(client);
      client.on("error", () => {}).on("close", () => clients.delete(client) && target.destroySoon());
      client.pipe(target.on("error", () => client.destroy())).pipe(client);
    }).listen(join(folder, String(port))),
  );
  const close = async () => {
    for (const server of servers) server.close();
    for (const client of clients) client.destroy();
    await rm(folder, { recursive: true, force: true });
  };
  await Promise.all(servers.map((server) => once(server, "listening"))).catch((error) =>
    close().then(() => Promise.reject(error)),
  );
  return { folder, [Symbol.asyncDispose]: close };
}

async function startRelay(session: SandboxSession, node: string, ports: readonly number[]): Promise<void> {
  const exit = await new Promise<Exit | undefined>((resolve, reject) => {
    const argv = [node, RELAY, SOCKETS, ...ports.map(String)];
    session
      .exec({ argv, cwd: "/", env: { NODE_OPTIONS: "" }, onStdout: () => resolve(undefined) })
      .then(resolve, reject);
  });
  // The session's next command reports a limit.
  if (!exit || exit.limit) return;
  throw new UserError(
    "no-sandbox",
    `The sandbox cannot be connected to the host's ports ${ports.join(", ")}: ${exit.output.trim()}`,
    "That takes Node in the sandbox, and ports above 1023 that no service of the project has. `--allow-host '*'` gives the whole network instead.",
  );
}

/** `node` is how Node is started in this sandbox. */
export function withHostPorts(open: Open, node: string): Open {
  return async (settings) => {
    const { network, hostPorts = [] } = settings;
    if (network || hostPorts.length === 0) return open(settings);
    const sockets = await serveSockets(hostPorts);
    const mounts = [
      ...settings.mounts,
      { source: packagePath("assets/relay.cjs"), target: RELAY },
      { source: sockets.folder, target: SOCKETS },
    ];
    let session: SandboxSession | undefined;
    const end = async () => {
      await using _sockets = sockets;
      await session?.[Symbol.asyncDispose]();
    };
    try {
      session = await open({ ...settings, mounts });
      await startRelay(session, node, hostPorts);
      return { exec: session.exec.bind(session), [Symbol.asyncDispose]: end };
    } catch (error) {
      await end();
      throw error;
    }
  };
}
