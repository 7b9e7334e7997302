import { McpServer } from "@modelcontextprotocol/server";
import { VERSION } from "../core/package.js";
import type { McpHost } from "./tool.js";
import { contentTools } from "./tools/contents.js";
import { issueTools, writeTools } from "./tools/issues.js";
import { pullTools } from "./tools/pulls.js";
import { runTools } from "./tools/runs.js";
import { searchTools } from "./tools/search.js";

const INSTRUCTIONS =
  "To fix an issue: read it with get_issue, find the code with plan_task or search_code, edit with your own tools, then prove the change with verify_patch and report its verdict as it is. " +
  "Tools that take owner and repo work on GitHub; the others work on the local checkout. No tool approves or applies a patch.";

export function createMcpServer(host: McpHost): McpServer {
  const server = new McpServer(
    { name: "repopilot", title: "RepoPilot", version: VERSION },
    { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  );
  const tools = [searchTools, runTools, contentTools, issueTools, pullTools, host.readOnly ? [] : writeTools];
  for (const register of tools.flat()) register(server, host);
  return server;
}
