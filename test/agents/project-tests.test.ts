// What an agent's copy has of the project, and what of the agent's work reaches a proof.
import { expect, test } from "vitest";
import { testAccessFor } from "../../src/agents/providers/test-access.js";
import { needs } from "../support/needs.js";
import { CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { providerServer } from "./support/provider-server.js";
import { FIX, report } from "./support/scripts.js";

const RUN_TESTS = `sh -c "$(node -p 'require(process.env.DEV_AUTOPILOT_CONTEXT_FILE).context.test_command')"`;

test("an agent has the dependencies and services but no ignored file, and only its patch reaches the proof", async (context) => {
  needs(context, process.env.TEST_POSTGRES_BIN, "PostgreSQL (TEST_POSTGRES_BIN)");
  await using repo = tempRepo({
    ...CART,
    ".gitignore": "private.txt\n",
    "repopilot.yaml": JSON.stringify({
      setup: "mkdir node_modules && echo sealed >node_modules/a && echo 1 >generated.txt",
      services: [{ kind: "postgresql" }],
      copy: ["private.txt"],
    }),
    "test/clean.test.js": `import { execSync } from "node:child_process";
import { test } from "node:test";
test("is clean", () => execSync('psql -c "CREATE TABLE once ()" && test "$(cat node_modules/a generated.txt | xargs)" = "sealed 1" -a ! -e node_modules/.cache/left'));\n`,
  });
  repo.write({ "private.txt": "private" });
  const leave = "psql -c 'TABLE once'; echo 2 >generated.txt; touch node_modules/.cache/left; echo >node_modules/a";
  const work = report(`{ ${RUN_TESTS} | grep -E '^. (pass|fail)'; cat private.txt; ${leave}; }`);
  repo.env.PATH += `:${process.env.TEST_POSTGRES_BIN}`;
  repo.env.REPOPILOT_AGENT_COMMAND = `sh ${repo.save("agent.sh", `${FIX}\n${work}`)}`;
  // Naming a host closes the network, which services need.
  await using model = await providerServer([]);
  repo.env.REPOPILOT_AGENT_HOSTS = model.url;

  const flags = ["--agent", "command", "--allow-live-provider", "--unmetered", "--run", "--allow-write", "src"];
  const [attempt] = (await repo.cli("do", "Round", ...flags, "--json")).json().attempts;
  expect(attempt.summary).toMatch(/pass 4.*fail 0.*private.txt: No such file.*0 rows.*Read-only/s);
  expect(attempt).toMatchObject({ verdict: "PASS", changed_files: ["src/cart.js"], tests: { passed_count: 4 } });
});

test.each([
  ["node:22", undefined],
  ["node:18", "agent-without-tests"],
  ["python:3.12", "agent-without-tests"],
])("under Docker, a project in %s leaves a Node agent the warning %s", (image, code) => {
  const installation = { name: "gemini", sandbox: { name: "docker" }, program: { toolchain: { image: "node:20" } } };
  const { tests, warning } = testAccessFor(installation, {
    environment: { command: { toolchain: { image }, env: {} } },
  });
  expect([tests === undefined, warning?.code]).toEqual([code !== undefined, code]);
});
