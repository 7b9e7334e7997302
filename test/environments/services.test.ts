// Real servers, in the real sandbox.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { CART, CART_FIX, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { outcomesOf, packageJson, tempProject } from "../support/temp-project.js";

const { TEST_POSTGRES_BIN, TEST_REDIS_BIN, TEST_MYSQL_BIN } = process.env;
const PATH = [process.env.PATH, TEST_POSTGRES_BIN, TEST_REDIS_BIN, TEST_MYSQL_BIN].filter(Boolean).join(":");
const FIX = { "src/cart.js": CART_FIX };
const WITH_CLIENTS = {
  "package.json": packageJson("node --test", { type: "module", keywords: ["postgres", "redis"] }),
};

function needsServers(context) {
  needs(context, TEST_POSTGRES_BIN && TEST_REDIS_BIN && TEST_MYSQL_BIN, "the servers of .ci/setup/25-services.sh");
}

/** A test for each shell line, which must print what is given. */
const shellTests = (lines) => ({
  "test/servers.test.js": [
    'import assert from "node:assert/strict";\nimport { execSync } from "node:child_process";\nimport { test } from "node:test";',
    ...Object.entries(lines).map(([name, [line, output]]) => {
      const [title, command, expected] = [name, line, output].map((text) => JSON.stringify(text));
      return `test(${title}, () => assert.equal(String(execSync(${command})).trim(), ${expected}));`;
    }),
  ].join("\n"),
});

const failuresOf = ({ tests }) => tests.filter(({ outcome }) => outcome !== "passed");

test("each suite gets fresh servers, as the Compose file describes them", async (context) => {
  needsServers(context);
  const files = {
    ...CART,
    ...WITH_CLIENTS,
    "compose.yaml": `services:
  app: { build: ., environment: ["DATABASE_URL=postgres://shop:pw@db/shop", "NODE_OPTIONS=--no-such-flag"] }
  db:
    image: postgres
    ports: ["5544:5432"]
    environment: { POSTGRES_USER: shop }
    volumes: ["./init:/docker-entrypoint-initdb.d"]
  cache: { image: "redis:7-alpine", command: "redis-server --requirepass sesame" }
`,
    "init/1.sql": "CREATE TABLE prices AS SELECT 5 AS cents;\n",
    ...shellTests({
      "by name": ['psql "$DATABASE_URL" -qtAc "UPDATE prices SET cents = cents + 1 RETURNING cents"', "6"],
      published: ["psql -h localhost -p 5544 -U shop -tAc 'SELECT cents FROM prices'", "5"],
      socket: ["psql -tAc 'SELECT current_user'", "sandbox"],
      sorting: [`psql -tAc "SELECT 'a' < 'B'"`, "t"],
      redis: ["redis-cli -h cache --no-auth-warning -a sesame incr visits", "1"],
    }),
  };
  await using project = await tempProject(files, { env: { PATH } });
  const [first, second] = await Promise.all([project.suite(FIX), project.suite(FIX)]);
  expect(first.tests).toHaveLength(8);
  expect([first, second, await project.suite(FIX)].flatMap(failuresOf)).toEqual([]);
  // The scripts are the copy's own.
  const changed = await project.suite({ ...FIX, "init/1.sql": "CREATE TABLE prices AS SELECT 7 AS cents;\n" });
  expect(failuresOf(changed)).toHaveLength(2);
});

test.for(["mysql", "mariadb"])(
  "%s has the user, password and database that repopilot.yaml names",
  async (kind, context) => {
    needsServers(context);
    needs(context, kind === "mysql" || existsSync("/usr/sbin/mariadbd"), "MariaDB");
    const client = `${kind} -h 127.0.0.1 -P 3310 -N -u shop`;
    const files = {
      ...CART,
      "repopilot.yaml": `services:\n  - { kind: ${kind}, port: 3310, user: shop, password: "it's", database: my-shop }\n`,
      ...shellTests({
        login: [
          `${client} "-pit's" my-shop -e "CREATE DATABASE test_shop; SELECT version() LIKE '%Maria%'"`,
          kind === "mysql" ? "0" : "1",
        ],
        refusal: [`${client} -pwrong -e "SELECT 1" 2>&1 | grep -c "Access denied"`, "1"],
      }),
    };
    await using project = await tempProject(files, { env: { PATH } });
    const suite = await project.suite(FIX);
    expect(failuresOf(suite)).toEqual([]);
    expect(outcomesOf(suite)).toContain("passed test/servers.test.js::login");
  },
);

test("a server of the user's on the same port is never reached, and the verdict and doctor name ours", async (context) => {
  needsServers(context);
  let connections = 0;
  const own = createServer((socket) => socket.end(String(++connections)));
  await new Promise((resolve) => own.listen(0, "127.0.0.1", resolve));
  context.onTestFinished(() => void own.close());
  const { port } = own.address();
  await using repo = tempRepo({
    ...CART,
    ...WITH_CLIENTS,
    ".github/workflows/ci.yml": `jobs:
  test:
    services: { cache: { image: "redis:7", ports: ["${port}:6379"] } }
    steps: [{ run: npm test, env: { CACHE_URL: "redis://localhost:${port}" } }]
`,
    ...shellTests({ ping: ['redis-cli -u "$CACHE_URL" ping', "PONG"] }),
  });
  repo.env.PATH = PATH;
  const { verdict, assurance, environment } = await repo.verify(FIX);
  expect([verdict, assurance, connections]).toEqual(["PASS", "ASSURANCE_FULL", 0]);
  expect(environment.tools).toEqual([
    { name: "node", version: expect.stringMatching(/^\d+\.\d+\.\d+$/), origin: "machine" },
    { name: "redis", version: expect.stringMatching(/^7\./), origin: "machine" },
  ]);
  const { stdout } = await repo.cli("doctor");
  expect(stdout).toContain(`redis at localhost:${port} and cache:${port}, because of .github/workflows/ci.yml`);
  expect(stdout).toContain("CACHE_URL from .github/workflows/ci.yml");
});

test("without a detected server, only a suite with no failure gives a verdict", async () => {
  await using repo = tempRepo({
    ...CART,
    ...WITH_CLIENTS,
    "compose.yaml": "services: { db: { image: 'postgres:99' } }",
  });
  const verify = (changes) => repo.verify(changes, { proof: { no_download: true } });
  expect(await verify(FIX)).toMatchObject({
    verdict: "PASS",
    assurance: "ASSURANCE_PARTIAL",
    warnings: [{ code: "no-service" }],
  });
  const { verdict, reasons } = await verify({ "src/cart.js": CART_WRONG });
  expect([verdict, reasons[0].code]).toEqual(["INCONCLUSIVE", "no-service"]);
  expect(reasons[0].message).toContain("postgresql 99 (compose.yaml)");
  expect(reasons[0].hint).toContain("services: []");

  repo.commit({ "repopilot.yaml": "services: []" });
  expect(await verify(FIX)).toMatchObject({ verdict: "PASS", warnings: [] });
  repo.commit({ "repopilot.yaml": "services: [{ kind: Postgres, version: 99 }]" });
  expect(await verify(FIX)).toMatchObject({ verdict: "INCONCLUSIVE", reasons: [{ code: "no-toolchain" }] });
});

function commandLines() {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return [];
    }
  });
}

test.for([
  ["its template is made", (marker) => (line) => line.includes("initdb") && line.includes(marker)],
  ["it starts", (_, port) => (line) => line.includes("/postgres\0") && line.includes(`-p\0${port}`)],
])("kill -9 while %s leaves no server, and nothing that the next run trusts", async ([, matcher], context) => {
  needsServers(context);
  // A database of its own gives it a template of its own.
  const [marker, port] = [`shop_${process.pid}_${Date.now()}`, 20_000 + (process.pid % 10_000)];
  await using repo = tempRepo({
    ...CART,
    "repopilot.yaml": `services: [{ kind: postgresql, port: ${port}, database: ${marker} }]`,
    ...shellTests({ query: [`psql -p ${port} ${marker} -tAc 'SELECT 1'`, "1"] }),
  });
  repo.env.PATH = PATH;
  repo.write(FIX);
  const { child, done } = repo.start(["verify"]);
  await expect.poll(() => commandLines().some(matcher(marker, port)), { interval: 5 }).toBe(true);
  child.kill("SIGKILL");
  await done;
  await expect
    .poll(() => commandLines().filter((line) => line.includes(marker) || line.includes(`-p\0${port}`)))
    .toEqual([]);
  expect((await repo.cli("verify", "--json")).json()).toMatchObject({ verdict: "PASS", tests: { passed_count: 4 } });
  expect(readdirSync(join(repo.home, "environments")).filter((name) => name.startsWith(`${child.pid}-`))).toEqual([]);
});
