import { once } from "node:events";
import { NO_GRANTS } from "../../src/core/run.js";
import { startServer } from "../../src/http/server.js";

function clientOf(url, token) {
  const send = async (method, path, { json, headers, body } = {}) => {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(json && { "content-type": "application/json" }), ...headers },
      body: json ? JSON.stringify(json) : body,
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
  const client = {
    url,
    token,
    send,
    get: (path, headers) => send("GET", path, { headers }),
    post: (path, json) => send("POST", path, { json }),
    /** Adds a checkout, and gives the start of its routes. */
    add: async ({ root }) => `/repositories/${(await client.post("/repositories", { path: root })).body.id}`,
    /** The run at its next stop. */
    stopped: async (id) => (await client.get(`/runs/${id}?wait=120`)).body,
  };
  return client;
}

/** A server in this process, which may use the checkout and clone from no host. */
export async function serveHere(repo, grants = {}, options = {}) {
  const app = await repo.app();
  const errors = [];
  const server = await startServer(app, {
    host: "127.0.0.1",
    port: 0,
    publicUrls: [],
    concurrency: 2,
    isMcpReadOnly: false,
    grants: { ...NO_GRANTS, allow_new_dependencies: false, paths: [repo.root], hosts: [], ...grants },
    log: (level, _, fields) => level === "error" && errors.push(fields),
    ...options,
  });
  return {
    ...clientOf(server.url, server.token),
    mcpToken: server.mcpToken,
    app,
    errors,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await app[Symbol.asyncDispose]();
    },
  };
}

/** `repopilot serve` on a free port. It may clone only from the hosts that the flags name. */
export async function startServe(repo, ...flags) {
  const { child, done } = repo.start(["serve", "--port", "0", "--allow-host", "none", "--json", ...flags]);
  const started = await Promise.race([once(child.stdout, "data"), done]);
  const printed = Array.isArray(started) ? JSON.parse(started[0]) : started.json();
  if (printed.error) throw new Error(printed.error.message);
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return done;
  };
  return {
    ...clientOf(printed.url, printed.token ?? repo.env.REPOPILOT_TOKEN),
    printed,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
