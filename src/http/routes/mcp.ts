import type { Hono } from "hono";
import { once } from "../../core/collections.js";
import type { McpHost } from "../../mcp/tool.js";

/** The SDK is loaded at the first request, so that a server without agents does not wait for it. */
export function addMcpRoute(api: Pick<Hono, "all">, host: McpHost): void {
  const handler = once(async () => (await import("../../mcp/http.js")).mcpHandler(host));
  api.all("/mcp", async (c) => (await handler())(c.req.raw));
}
