// The real Claude Code, with an empty home and a scripted model, in a network namespace that has only loopback.
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.js";
import { bareMachine } from "../agents/support/machine.js";
import { inLoopbackNamespace, URL } from "../agents/support/namespace.js";
import { providerServer } from "../agents/support/provider-server.js";
import { needs } from "../support/needs.js";
import { CART, CART_FIX } from "../support/projects.js";

const TOOL = "mcp__repopilot__verify_patch";

test("Claude Code calls verify_patch on its working tree, and its model is given the verdict", async (context) => {
  needs(context, process.env.TEST_AGENT_CLIS, "the agent CLIs (TEST_AGENT_CLIS)");
  await using repo = bareMachine(CART);
  repo.write({ "src/cart.js": CART_FIX });
  const socket = join(repo.scratch, "model.sock");
  await using model = await providerServer([{ tool: TOOL, args: { require_fix: true } }, { text: "Proven." }], socket);
  const repopilot = { command: process.execPath, args: [packagePath("bin/repopilot-mcp.js"), "--run"] };
  const argv = [
    ...[join(process.env.TEST_AGENT_CLIS, "claude"), "-p", "Prove my change.", "--no-session-persistence"],
    ...["--strict-mcp-config", "--mcp-config", JSON.stringify({ mcpServers: { repopilot } }), "--allowedTools", TOOL],
  ];
  const env = {
    ...repo.env,
    ANTHROPIC_BASE_URL: URL,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    MCP_TIMEOUT: "200000",
  };

  const [stdout, stderr] = await inLoopbackNamespace(context, socket, argv, { cwd: repo.root, env });

  expect(stdout, stderr).toContain("Proven.");
  const blocks = model.requests.at(-1).body.messages.flatMap(({ content }) => content);
  const { content } = blocks.find(({ type }) => type === "tool_result");
  const [result] = (content[0].text ?? content).split("\n");
  expect(JSON.parse(result)).toMatchObject({ verdict: "PASS", tests: { fixed: ["test/cart.test.js::rounds"] } });
});
