// An agent's one way out of its sandbox: a proxy on the host that lets it through to some hosts, and notes the others.
import { randomUUID } from "node:crypto";
import { RequestError, Server } from "proxy-chain";
import { unique } from "../../../core/collections.js";
import { allowsHost, type HostRule, isLocalhost } from "../../../core/hosts.js";
import type { Upstreams } from "./upstream.js";

/** An agent chooses these names, so only so many are kept. */
const MAX_REFUSED = 50;
const MAX_NAME_CHARACTERS = 260;

export interface AgentProxy extends AsyncDisposable {
  /** The variables that send programs to it. */
  env: Record<string, string>;
  /** The ports of the host's loopback that the sandbox must reach: the proxy's, and those of allowed local servers. */
  hostPorts: number[];
}

/** Adds to `refused` each host that it turns away, as `--allow-host` takes it. */
export async function openProxy(
  rules: readonly HostRule[],
  upstreamFor: Upstreams,
  refused: Set<string>,
): Promise<AgentProxy> {
  // Other users of this machine can reach the port too.
  const secret = randomUUID();
  const server = new Server({
    host: "127.0.0.1",
    port: 0,
    prepareRequestFunction({ hostname, port, isHttp, password }) {
      if (password !== secret) return { requestAuthentication: true };
      if (allowsHost(rules, hostname, port))
        return { upstreamProxyUrl: isLocalhost(hostname) ? undefined : upstreamFor(hostname, port, isHttp) };
      const name = (port === 80 || port === 443 ? hostname : `${hostname}:${port}`).slice(-MAX_NAME_CHARACTERS);
      if (refused.size < MAX_REFUSED) refused.add(name);
      throw new RequestError(`RepoPilot does not let this agent reach ${name}.`, 403);
    },
  });
  await server.listen();
  const url = `http://agent:${secret}@127.0.0.1:${server.port}`;
  // The project's tests talk to servers of their own on the sandbox's loopback.
  const settings = Object.entries({ http_proxy: url, https_proxy: url, no_proxy: "localhost,127.0.0.1,::1" });
  return {
    env: Object.fromEntries(
      settings.flatMap(([name, value]) => [name, name.toUpperCase()].map((each) => [each, value])),
    ),
    hostPorts: unique([server.port, ...rules.filter(({ name }) => isLocalhost(name)).flatMap(({ ports }) => ports)]),
    [Symbol.asyncDispose]: () => server.close(true),
  };
}
