import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/core/package.js";
import { providerServer } from "../agents/support/provider-server.js";
import { needs } from "../support/needs.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { commandContract, contract, isolationContract } from "./support/contract.js";
import { privateDaemon } from "./support/daemon.js";
import { AS_NOBODY, DECOY, IMAGE, IS_ROOT, NOBODY, openSharedFolder } from "./support/shared-folder.js";

const programs = IS_ROOT && process.env.TEST_DOCKER;
const shared = openSharedFolder();
const daemon = privateDaemon(shared, programs);
const setting = { name: "docker", env: daemon.env };
const containers = () => daemon.docker("ps", "--all", "--quiet", "--filter", "label=repopilot.expires");

beforeAll(() => programs && daemon.start());
beforeEach((context) => needs(context, programs, "root, and Debian's Docker unpacked in TEST_DOCKER"));
afterAll(async () => {
  if (programs) await daemon.stop();
  await shared.close();
});

describe("Docker", () => {
  contract(shared, setting);

  test("no container is left after all of those endings", async () => {
    await expect.poll(containers).toBe("");
  });

  test("a container that a power cut left is removed, and one in use is not", async () => {
    const create = (expiry) => daemon.docker("create", "--label", `repopilot.expires=${expiry}`, IMAGE, "sh");
    const [, inUse] = [await create(1), await create(Date.now() + 3_600_000)];
    await shared.drive(setting, { argv: ["sh", "-c", ":"] });
    expect(await containers()).toBe(inUse.slice(0, 12));
    await daemon.docker("rm", inUse);
  });

  test("a container has a CPU quota, a network only on request, and none of the client's proxy settings", async () => {
    const client = shared.folder();
    writeFileSync(join(client, "config.json"), JSON.stringify({ proxies: { default: { httpProxy: DECOY } } }));
    // One of the first two is missing, and Docker may deliver a complaint in the middle of a line of output.
    const script =
      "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us /proc/net/dev /proc/1/environ 2>/dev/null";
    const run = (network) =>
      shared.drive(
        { ...setting, env: { ...daemon.env, DOCKER_CONFIG: client } },
        { argv: ["sh", "-c", script], limits: { cpus: 0.5 }, network },
      );
    const [offline, online] = [(await run(false)).output, (await run(true)).output];
    expect(offline).toMatch(/^50000\b/m);
    expect([offline.includes("eth0"), online.includes("eth0")]).toEqual([false, true]);
    expect(offline + online).not.toContain(DECOY);
  });

  test("an image that cannot be had, and a daemon that is not there, are each named", async () => {
    const toolchain = { paths: [], bin: [], image: "127.0.0.1:1/missing" };
    expect((await shared.drive(setting, { argv: ["sh"], toolchain })).error).toMatchObject({
      code: "no-image",
      message: expect.stringContaining("127.0.0.1:1/missing"),
    });
    const env = { ...daemon.env, DOCKER_HOST: `unix://${shared.path}/no-socket` };
    expect((await shared.drive({ name: "docker", env }, { argv: ["sh"] })).error).toMatchObject({
      code: "no-sandbox",
      message: expect.stringContaining("no-socket"),
    });
  });

  test("verify proves a fix in the toolchain's default image", async () => {
    await using repo = tempRepo(CART);
    Object.assign(repo.env, daemon.env);
    repo.write({ "src/cart.js": CART_FIX });
    const { json } = await repo.cli("verify", "--sandbox", "docker", "--json");
    expect(json()).toMatchObject({ verdict: "PASS", tests: { fixed: ["test/cart.test.js::rounds"] } });
    expect(await containers()).toBe("");
  });

  test("an agent runs the tests in the project's image, and reaches only the host that it is allowed", async () => {
    await using repo = tempRepo(CART);
    await using allowed = await providerServer([]);
    await using other = await providerServer([]);
    const agent = `const ask = (url) => fetch(url).then(({ status }) => status, () => "closed");
      const { DEV_AUTOPILOT_CONTEXT_FILE: context, DEV_AUTOPILOT_OUTPUT_FILE: output } = process.env;
      require("fs").writeFileSync("src/cart.js", ${JSON.stringify(CART_FIX)});
      const [passed] = /pass \\d/.exec(require("child_process").execSync(require(context).context.test_command));
      Promise.all([passed, ask("${allowed.url}"), ask("${other.url}")]).then((all) =>
        require("fs").writeFileSync(output, JSON.stringify({ summary: all.join() })));`;
    const program = join(shared.folder({ agent: `#!/usr/bin/env node\n${agent}` }), "agent");
    Object.assign(repo.env, daemon.env, { REPOPILOT_AGENT_COMMAND: program, REPOPILOT_AGENT_HOSTS: allowed.url });
    const grants = ["--allow-live-provider", "--unmetered", "--run", "--allow-write", "src"];
    const { json } = await repo.cli("do", "Round", "--agent", "command", ...grants, "--sandbox", "docker", "--json");
    expect(json()).toMatchObject({ stop_reason: null, attempts: [{ verdict: "PASS", summary: "pass 3,404,closed" }] });
  });

  test("verify uses the image that repopilot.yaml names, and Ctrl-C leaves no container", async () => {
    const hanging = { "test/hang.test.js": "setInterval(() => {}, 1000);\n", "repopilot.yaml": `image: ${IMAGE}\n` };
    await using repo = tempRepo({ ...CART, ...hanging });
    Object.assign(repo.env, daemon.env);
    repo.write({ "src/cart.js": CART_FIX });
    const { child, done } = repo.start(["verify", "--sandbox", "docker"]);
    await expect.poll(() => daemon.docker("ps", "--format", "{{.Image}}")).toContain(IMAGE);
    child.kill("SIGINT");
    expect((await done).exitCode).toBe(130);
    expect(await containers()).toBe("");
  });
});

describe("Docker as an ordinary user", () => {
  for (const part of [commandContract, isolationContract]) {
    part(shared, { ...setting, launcher: AS_NOBODY, owner: NOBODY });
  }
});

describe("bubblewrap inside a container", () => {
  const { worker } = parse(readFileSync(packagePath("compose.yaml"), "utf8"), { merge: true }).services;
  const asInCompose = [
    ...worker.security_opt.flatMap((option) => ["--security-opt", option]),
    ...worker.cap_drop.flatMap((name) => ["--cap-drop", name]),
  ];
  // This machine's /usr stands in for the Dockerfile's Debian.
  const mounts = [...["/usr", "/lib", "/lib64"].map((path) => `${path}:${path}:ro`), `${shared.path}:${shared.path}`];
  const options = [
    "--init",
    "--network",
    "none",
    "--user",
    `${NOBODY}:${NOBODY}`,
    ...mounts.flatMap((each) => ["-v", each]),
  ];
  const client = ["env", ...Object.entries(daemon.env).map((pair) => pair.join("=")), "docker"];

  beforeAll(async () => {
    if (programs)
      await daemon.docker("run", "-d", "--name", "worker", ...options, ...asInCompose, IMAGE, "sleep", "9999");
  });

  contract(shared, { name: "bubblewrap", launcher: [...client, "exec", "-i", "worker"], owner: NOBODY });

  test("without the options in compose.yaml it refuses, and says where to read", async () => {
    const launcher = [...client, "run", "--rm", "-i", ...options, IMAGE];
    expect((await shared.drive({ name: "bubblewrap", launcher }, { argv: ["true"] })).error).toMatchObject({
      code: "no-sandbox",
      hint: expect.stringMatching(/container.*docs\/sandboxes\.md/),
    });
  });
});
