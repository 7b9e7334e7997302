// Streamable HTTP. Whoever mounts it checks the token, Host, Origin and the body's size first.
import { randomUUID } from "node:crypto";
import { createMcpHandler, type McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { createMcpServer } from "./server.js";
import type { McpHost } from "./tool.js";

const SESSION = "mcp-session-id";

const Id = z.union([z.string(), z.number()]);
const Message = z.object({
  method: z.string(),
  id: Id.optional(),
  params: z.object({ requestId: Id.optional() }).optional(),
});

/**
 * Each request gets a server of its own. Clients of the 2025 protocol cancel a call by a second request, so they are
 * handed a session ID, whose only use is to tell their calls from another client's.
 */
export function mcpHandler(host: McpHost): (request: Request) => Promise<Response> {
  const calls = new Map<string, McpServer>();
  return async (request) => {
    const parsedBody: unknown = await request
      .clone()
      .json()
      .catch(() => undefined);
    const { method, id, params } = Message.safeParse(parsedBody).data ?? {};
    const session = request.headers.get(SESSION);
    const key = JSON.stringify([session, id ?? params?.requestId]);
    if (method === "notifications/cancelled") await calls.get(key)?.close();
    const response = await createMcpHandler(() => {
      const server = createMcpServer(host);
      if (method === "tools/call" && session !== null) {
        calls.set(key, server);
        server.server.onclose = () => calls.delete(key);
      }
      return server;
    }).fetch(request, { parsedBody });
    if (method === "initialize") response.headers.set(SESSION, randomUUID());
    return response;
  };
}
