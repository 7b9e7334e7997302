import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { packagePath } from "../../src/core/package.js";
import { temporaryFolder } from "../../src/git/temporary.js";
import { needs } from "../support/needs.js";

const example = readFileSync(packagePath(".env.example"), "utf8");

beforeEach((context) => needs(context, process.env.TEST_COMPOSE, "docker-compose in TEST_COMPOSE"));

/** `config` only reads files. It is given a socket that does not exist, so that it can reach no daemon. */
async function composeConfig(dotEnv) {
  await using folder = await temporaryFolder(tmpdir());
  copyFileSync(packagePath("compose.yaml"), join(folder.path, "compose.yaml"));
  writeFileSync(join(folder.path, ".env"), dotEnv);
  const env = { HOME: folder.path, DOCKER_HOST: `unix://${folder.path}/none` };
  return spawnSync(process.env.TEST_COMPOSE, ["config", "--format", "json"], {
    cwd: folder.path,
    env,
    encoding: "utf8",
  });
}

test("compose refuses to start without a password and a token", async () => {
  const { status, stderr } = await composeConfig(example);
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/(POSTGRES_PASSWORD|REPOPILOT_TOKEN).*Set it in \.env/);
});

test("with the example filled in, each service runs a command that exists, with flags that it takes", async () => {
  const filled = example.replace(/^(\w+)=$/gm, "$1=secret").replace(/^# (?=\w+=--)/gm, "");
  const { server, worker, database } = JSON.parse((await composeConfig(filled)).stdout).services;

  for (const { command, environment } of [server, worker]) {
    const program = createProgram();
    const { operands, unknown } = program.parseOptions(command);
    const subcommand = program.commands.find((each) => each.name() === operands[0]);
    expect(subcommand.parseOptions(unknown)).toEqual({ operands: [], unknown: [] });
    expect(subcommand.opts().allowLiveProvider).toBe(true);
    expect(environment.REPOPILOT_DATABASE_URL).toBe("postgresql://repopilot:secret@database/repopilot");
  }
  expect(server.command).toContain("--public-url");
  expect([server.ports.map(({ host_ip }) => host_ip), worker.ports, database.ports]).toEqual([
    ["127.0.0.1"],
    undefined,
    undefined,
  ]);
});
