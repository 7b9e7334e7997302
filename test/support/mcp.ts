import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { NO_GRANTS } from "../../src/core/run.js";
import { createMcpServer } from "../../src/mcp/server.js";
import { fakeGitHub, REPO } from "./github.js";

/** The official client. `call` gives a tool's result, and `fail` the error that it must end in. */
export async function mcpClient(transport, options) {
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(transport);
  return {
    client,
    async call(name, args, callOptions) {
      const result = await client.callTool({ name, arguments: args }, callOptions);
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    async fail(name, args) {
      const { isError, content } = await client.callTool({ name, arguments: args });
      if (!isError) throw new Error(`${name} succeeded.`);
      return content[0].text.startsWith("{") ? JSON.parse(content[0].text).error : { message: content[0].text };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** A server in this process. */
export async function mcpInProcess(app, grants = {}, rest = {}) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const background = { progressOf: () => undefined };
  const all = { ...NO_GRANTS, allow_new_dependencies: false, paths: [app.folder], ...grants };
  await createMcpServer({ app, grants: all, background, ...rest }).connect(far);
  return mcpClient(near);
}

/** The GitHub tools, for octo/cart on a fake GitHub with these routes. */
export async function githubTools(routes, env = {}) {
  const github = await fakeGitHub(routes);
  const mcp = await mcpInProcess({ env: { ...github.env, ...env }, signal: new AbortController().signal });
  return {
    ...github,
    call: (name, args) => mcp.call(name, { ...REPO, ...args }),
    fail: (name, args) => mcp.fail(name, { ...REPO, ...args }),
    async [Symbol.asyncDispose]() {
      await mcp[Symbol.asyncDispose]();
      await github[Symbol.asyncDispose]();
    },
  };
}
