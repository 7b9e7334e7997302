// The official client against the real commands: `repopilot-mcp` on stdio, and `serve` over Streamable HTTP.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { promisify } from "node:util";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { listRuns } from "../../src/app/runs/runs.js";
import { packagePath } from "../../src/core/package.js";
import { fakeGitHub, paged, REPO } from "../support/github.js";
import { comment, directory, entry, file, issue, pull, pullFile } from "../support/github-objects.js";
import { mcpClient } from "../support/mcp.js";
import { ANALYSIS, FIX, scriptedModel } from "../support/model.js";
import { needs } from "../support/needs.js";
import { CART, CART_BUG, CART_FIX } from "../support/projects.js";
import { BIN, tempRepo } from "../support/repo.js";
import { serveHere, startServe } from "../support/server.js";

const ERAS = { 2025: {}, 2026: { versionNegotiation: { mode: { pin: "2026-07-28" } } } };
const PATIENT = { timeout: 250_000 };

const overStdio = ({ root, env }, flags) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [packagePath("bin/repopilot-mcp.js"), ...flags],
    cwd: root,
    env,
    stderr: "ignore",
  });

const overHttp = ({ url, token }) =>
  new StreamableHTTPClientTransport(new URL(`${url}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });

const ROUTES = {
  "GET /contents": { body: directory("", [entry("src", "dir", 0)]) },
  "GET /contents/src/cart.js": { body: file("src/cart.js", CART_BUG) },
  "GET /issues": paged([issue(1)]),
  "GET /issues/1": { body: issue(1) },
  "GET /pulls": paged([pull(2)]),
  "GET /pulls/2": { body: pull(2) },
  "GET /pulls/2/files": paged([pullFile("src/cart.js", "+round")]),
  "POST /issues": { status: 201, body: issue(3) },
  "POST /issues/1/comments": { status: 201, body: comment(4, "Seen.") },
};

const GITHUB_CALLS = [
  ["list_directory", {}, { entries: [{ name: "src" }] }],
  ["get_file", { path: "src/cart.js" }, { content: CART_BUG }],
  ["list_issues", {}, { issues: [{ number: 1 }] }],
  ["get_issue", { issue_number: 1 }, { title: "Number 1" }],
  ["list_pull_requests", {}, { pull_requests: [{ number: 2 }] }],
  ["get_pull_request", { pull_number: 2 }, { head_branch: "round" }],
  ["get_pull_request_files", { pull_number: 2 }, { files: [{ patch: "+round" }] }],
  ["create_issue", { title: "New" }, { number: 3 }],
  ["comment_on_issue", { issue_number: 1, body: "Seen." }, { id: 4 }],
];

test.each([
  ["stdio", 2025],
  ["HTTP", 2026],
])("every tool answers over %s, in the protocol of %i", async (transport, era) => {
  await using repo = tempRepo(CART);
  await using github = await fakeGitHub(ROUTES);
  await using model = await scriptedModel([ANALYSIS, FIX]);
  Object.assign(repo.env, github.env, model.env, { REPOPILOT_EMBEDDINGS: "none" });
  const flags = ["--run", "--allow-live-provider", "--allow-write", "src"];
  await using server = transport === "HTTP" ? await startServe(repo, "--allow-path", repo.root, ...flags) : undefined;
  await using mcp = await mcpClient(server ? overHttp(server) : overStdio(repo, flags), ERAS[era]);
  // From here on, the client checks each result against the tool's output schema.
  const uncalled = new Set((await mcp.client.listTools()).tools.map(({ name }) => name));
  const call = (name, args, options) => {
    uncalled.delete(name);
    return mcp.call(name, args, { ...PATIENT, ...options });
  };

  for (const [name, args, expected] of GITHUB_CALLS) {
    expect(await call(name, { ...REPO, ...args })).toMatchObject(expected);
  }
  const { results } = await call("search_code", { query: "total", paths: ["src"] });
  expect(results[0]).toMatchObject({ path: "src/cart.js", symbol: "total" });
  const task = "Round the total to the nearest cent";
  expect((await call("plan_task", { task })).files.map(({ path }) => path)).toContain("src/cart.js");

  let run = await call("start_run", { task });
  while (run.status === "running") run = await call("get_run", { run_id: run.run_id, wait_seconds: 50 });
  expect(run).toMatchObject({ state: "READY_FOR_HUMAN_REVIEW", attempts: [{ verdict: "PASS" }] });
  expect(repo.git("status", "--porcelain")).toBe("");

  repo.write({ "src/cart.js": CART_FIX });
  const steps = [];
  const judged = await call("verify_patch", { require_fix: true }, { onprogress: (step) => steps.push(step) });
  expect(judged).toMatchObject({ verdict: "PASS", tests: { fixed: ["test/cart.test.js::rounds"] }, notes: [] });
  expect(steps[0]).toMatchObject({ progress: 1, message: expect.any(String) });
  expect([...uncalled]).toEqual([]);
});

describe("a proof that would never end is cancelled", () => {
  async function startEndlessProof(repo, mcp, signal) {
    repo.write({ "src/cart.js": `${CART_FIX}await new Promise(() => setInterval(() => {}, 1000));\n` });
    await new Promise((onprogress) => mcp.call("verify_patch", {}, { ...PATIENT, signal, onprogress }).catch(() => {}));
  }

  async function expectCancelled(repo) {
    await using app = await repo.app();
    const isOver = async () => {
      const [{ state, run_id }] = await listRuns(app, { limit: 1 });
      return [state, await app.store.leases.isHeld(`run ${run_id}`)];
    };
    await expect.poll(isOver).toEqual(["CANCELLED", false]);
  }

  test.each([2025, 2026])("by an HTTP client of %i", async (era) => {
    await using repo = tempRepo(CART);
    await using server = await serveHere(repo, { run: true });
    await using mcp = await mcpClient(overHttp(server), ERAS[era]);
    const caller = new AbortController();
    await startEndlessProof(repo, mcp, caller.signal);

    caller.abort();

    await expectCancelled(repo);
  });

  test("when a stdio client leaves, and the server then exits", async () => {
    await using repo = tempRepo(CART);
    const child = spawn(process.execPath, [BIN, "mcp", "--run", "--read-only"], { cwd: repo.root, env: repo.env });
    onTestFinished(() => child.kill());
    // The framing is the same both ways. The client's own transport would kill a server that takes 4 s to leave.
    await using mcp = await mcpClient(new StdioServerTransport(child.stdout, child.stdin), ERAS[2026]);
    expect((await mcp.client.listTools()).tools).toHaveLength(12);
    await startEndlessProof(repo, mcp);

    child.stdin.end();

    expect(await once(child, "exit")).toEqual([0, null]);
    await expectCancelled(repo);
  });
});

test("/mcp needs the server's token, and mcp refuses a grant that no tool could use", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);

  const refused = await server.send("POST", "/mcp", { json: {}, headers: { authorization: "Bearer wrong" } });

  expect(refused.status).toBe(401);
  expect(await repo.cli("mcp", "--apply")).toMatchObject({ exitCode: 64, stdout: "" });
});

// The others call tools, resources and prompts that only the suite's own example server has.
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

test("the scenarios of the MCP conformance suite that apply to a server of tools pass", async (context) => {
  const { TEST_NODE_22, TEST_MCP_CONFORMANCE } = process.env;
  needs(context, TEST_NODE_22 && TEST_MCP_CONFORMANCE, "the MCP conformance suite and Node 22");
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  // The suite cannot send a token, so this adds it, and puts the server's port wherever its own is named.
  const relay = createServer((incoming, outgoing) => {
    const sent = JSON.stringify(incoming.headers).replaceAll(
      `:${relay.address().port}`,
      `:${new URL(server.url).port}`,
    );
    const headers = { ...JSON.parse(sent), authorization: `Bearer ${server.token}` };
    const onward = request(`${server.url}/mcp`, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => relay.close().closeAllConnections());

  for (const scenario of SCENARIOS) {
    const args = ["server", "--url", `http://127.0.0.1:${relay.address().port}/mcp`, "--scenario", scenario];
    const run = promisify(execFile)(TEST_NODE_22, [TEST_MCP_CONFORMANCE, ...args], { cwd: repo.scratch });
    expect((await run.catch((failed) => failed)).stdout, scenario).toMatch(
      /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/,
    );
  }
});
