import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { openCritic, openImplementer, resolveAgent } from "../../src/app/agents/open.js";
import { authorizeAgent, listAgents, probeAgents, routeAgent } from "../../src/app/agents/status.js";
import { CART } from "../support/projects.js";
import { bareMachine } from "./support/machine.js";
import { GRANTS, openTestAgent } from "./support/test-agent.js";

const WORKS = `echo '{"type":"turn.completed"}'`;
const failsWith = (message) => `echo '${JSON.stringify({ type: "turn.failed", error: { message } })}'; exit 1`;
const readinessOf = async (app) => (await listAgents(app)).find(({ name }) => name === "codex").readiness;

function machineWithAgents(codex = WORKS) {
  const repo = bareMachine(CART);
  repo.install("codex", codex);
  repo.install("claude", "echo damaged >&2; exit 1");
  Object.assign(repo.env, { CODEX_API_KEY: "dummy-codex", CLAUDE_CODE_OAUTH_TOKEN: "dummy-claude" });
  return repo;
}

afterEach(() => vi.useRealTimers());

test("`agents` lists without starting anything, and routes only to what is authorized", async () => {
  await using repo = bareMachine(CART);
  const route = async () => {
    const { exitCode, json } = await repo.cli("agents", "route", "--json");
    return [exitCode, json().outcome, json().agent];
  };
  expect(await route()).toEqual([1, "NO_AGENT", null]);
  const marker = join(repo.scratch, "started");
  for (const name of ["codex", "bob"]) repo.install(name, `: >${marker}`);
  repo.env.BOB_API_KEY = "dummy-key";

  const { stdout } = await repo.cli("agents", "list");
  expect(stdout).toMatch(/codex +NOT_CONFIGURED .*codex login/);
  expect(stdout).toMatch(/claude +NOT_INSTALLED/);
  expect(stdout).toMatch(/bob +UNTRIED .*BOB_API_KEY; never run against the real program/);
  expect(stdout).not.toContain("dummy-key");
  await repo.cli("agents", "authorize", "Bob", "--prefer");
  expect(await route()).toEqual([0, "SELECTED", "bob"]);
  await repo.cli("agents", "revoke", "bob");
  expect(await route()).toEqual([1, "NOT_AUTHORIZED", null]);
  expect(existsSync(marker)).toBe(false);
});

test("`auto` takes the preferred agent, and never one that the grants do not allow", async () => {
  await using repo = machineWithAgents();
  await using app = await repo.app();
  const auto = async (grants) => (await resolveAgent(app, { name: "auto" }, { ...GRANTS, ...grants })).name;

  await expect(auto()).rejects.toMatchObject({
    code: "not-authorized",
    hint: "Run `repopilot agents authorize codex`.",
  });
  await authorizeAgent(app, "claude", true);
  await authorizeAgent(app, "codex", false);
  expect(await auto()).toBe("claude");
  await authorizeAgent(app, "codex", true);
  expect(await auto()).toBe("codex");
  expect(await auto({ unmetered: false, max_cost_usd: 1 })).toBe("claude");
  await expect(auto({ live_provider: false })).rejects.toMatchObject({
    hint: "Allow that with --allow-live-provider.",
  });
});

describe("readiness", () => {
  test("comes from a real run, and ends with time or with another program", async () => {
    await using repo = machineWithAgents();
    await using agent = await openTestAgent(repo, { name: "codex" });
    expect(await readinessOf(agent.app)).toBe("UNTRIED");
    await agent.propose();
    expect(await readinessOf(agent.app)).toBe("READY");

    vi.setSystemTime(Date.now() + 25 * 3_600_000);
    expect(await readinessOf(agent.app)).toBe("UNTRIED");
    vi.useRealTimers();
    repo.install("codex", `${WORKS} # another version`);
    expect(await readinessOf(agent.app)).toBe("UNTRIED");
    // This replays the recorded call, which says nothing of the new program.
    await agent.propose();
    expect(await readinessOf(agent.app)).toBe("UNTRIED");
  });

  test.each([
    ["USAGE_LIMITED", "You have hit your usage limit. Try again in 2h."],
    ["AUTH_FAILED", "unexpected status 401 Unauthorized"],
  ])("of %s keeps `auto` away, until the agent is authorized again", async (readiness, message) => {
    await using repo = machineWithAgents(failsWith(message));
    await using agent = await openTestAgent(repo, { name: "codex" });
    await authorizeAgent(agent.app, "codex", true);
    await authorizeAgent(agent.app, "claude", false);
    await expect(agent.propose()).rejects.toThrow(message);

    expect(await readinessOf(agent.app)).toBe(readiness);
    expect(await routeAgent(agent.app)).toMatchObject({ agent: "claude" });
    expect(await authorizeAgent(agent.app, "codex", true)).toMatchObject({ readiness: "UNTRIED" });
  });
});

test("the doctor starts each installed agent without its credential or a network", async () => {
  await using repo = machineWithAgents(
    'echo "codex 1.0 [$CODEX_API_KEY] $(tail -n +2 /proc/net/route | wc -l) routes"',
  );
  await using app = await repo.app();

  expect(await probeAgents(app)).toEqual([
    { name: "codex", ok: true, detail: "codex 1.0 [] 0 routes" },
    { name: "claude", ok: false, detail: expect.stringContaining("damaged") },
  ]);
});

test.each([
  ["codex", { live_provider: false }, "not-granted", "--allow-live-provider"],
  ["codex", { run: false }, "not-granted", "--run"],
  ["codex", { unmetered: false, max_cost_usd: 5 }, "not-granted", "--unmetered"],
  ["claude", { unmetered: false }, "not-granted", "--max-cost-usd"],
  ["gemini", {}, "not-installed", "PATH"],
  ["command", {}, "no-command", "program and arguments"],
  ["model", {}, "no-key", "OPENAI_API_KEY"],
  ["codx", {}, "unknown-agent", "codex"],
])("%s with %j is refused as %s, before anything starts", async (name, grants, code, hint) => {
  await using repo = machineWithAgents();
  await using app = await repo.app();

  const opened = openImplementer(app, { implementer: { name }, grants: { ...GRANTS, ...grants } });
  await expect(opened).rejects.toMatchObject({ code, hint: expect.stringContaining(hint) });
});

test("a critic needs no --run", async () => {
  await using repo = machineWithAgents();
  await using app = await repo.app();

  expect(await openCritic(app, { name: "codex" }, { grants: { ...GRANTS, run: false } })).toHaveProperty("critique");
});

test("`bridge` passes the context on stdin and saves the JSON; it exits 2 with no command and 3 with no JSON", async () => {
  await using repo = bareMachine(CART);
  const output = join(repo.scratch, "output.json");
  Object.assign(repo.env, {
    DEV_AUTOPILOT_CONTEXT_FILE: repo.save("context.json", '{"task": "a"}'),
    DEV_AUTOPILOT_OUTPUT_FILE: output,
  });
  const bridge = async (command) => {
    repo.env.MINE = command;
    return (await repo.cli("bridge", "--env", "MINE")).exitCode;
  };

  expect([await bridge(""), await bridge("sh -c 'echo words'"), existsSync(output)]).toEqual([2, 3, false]);
  expect(await bridge(`sh -c 'read -r line; echo "I got $line."'`)).toBe(0);
  expect(JSON.parse(readFileSync(output, "utf8"))).toEqual({ task: "a" });
});
