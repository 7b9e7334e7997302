// What each JavaScript runner does in its own way, beyond the contract.
import { describe, expect, test } from "vitest";
import { needsProgram, outcomesOf, tempProject } from "../support/temp-project.js";
import { JAVASCRIPT_SAMPLES } from "./javascript-samples.js";

/** A project with the sample's manifest, and so its sealed environment. */
const projectOf = (runner, files) =>
  tempProject({ "package.json": JAVASCRIPT_SAMPLES[runner].files["package.json"], ...files });
const unrunIn = (suite) => suite.tests.filter((each) => each.in_setup).map(({ id }) => id);

describe("mocha", () => {
  test("accounts for the tests that a hook, a late error, `bail` or a broken file would drop", async () => {
    await using project = await projectOf("mocha", {
      ".mocharc.yml": "bail: true\nparallel: true\n",
      "test/a.js": 'describe("open", () => { it("is lost", () => {}); throw new Error("gone"); });\n',
      "test/b.js": `import { createServer } from "node:net";
describe("setup", () => {
  before(() => { throw new Error("no fixture"); });
  it("never runs", () => {});
});
describe("then", function () {
  let tries = 0;
  it("ends twice", (done) => { done(); done(); });
  it("leaves a server", () => void createServer().listen(0));
  it("is retried", function () { this.retries(1); if (tries++ === 0) throw new Error("again"); });
});
`,
    });
    const suite = await project.suite();

    expect(outcomesOf(suite), suite.log).toEqual([
      "failed test/b.js::setup::never runs",
      "failed test/b.js::then::ends twice",
      "passed test/b.js::then::is retried",
      "passed test/b.js::then::leaves a server",
    ]);
    expect(unrunIn(suite)).toEqual(["test/b.js::setup::never runs"]);
    expect(suite).toMatchObject({
      load_errors: [{ file: "test/a.js" }],
      unfinished: [],
      endings: [{ kind: "failures" }],
    });
  });

  test("shows what `.only` leaves out, and a selected file keeps what the others set up", async () => {
    await using project = await projectOf("mocha", {
      "test/a.js": 'before(() => { globalThis.ready = () => {}; });\nit("first", () => {});\n',
      "test/b.js": 'it("second", () => ready());\n',
    });

    expect(outcomesOf(await project.suite({}, { files: ["test/b.js"] }))).toEqual(["passed test/b.js::second"]);
    expect(outcomesOf(await project.suite({ "test/a.js": 'it.only("first", () => {});\n' }))).toEqual([
      "passed test/a.js::first",
      "skipped test/b.js::second",
    ]);
  });
});

describe("ava", () => {
  test("a failed hook or an uncaught error fails the tests that it keeps from ending", async () => {
    await using project = await projectOf("ava", {
      "ava.config.js": "export default { failFast: true };\n",
      "test/a.js": `import test from "ava";\ntest.before(() => { throw new Error("no fixture"); });\ntest("waits", (t) => t.pass());\n`,
      "test/b.js": `import test from "ava";\ntest("throws", () => new Promise(() => setTimeout(() => { throw new Error("late"); })));\n`,
      "test/c.js": `import test from "ava";\ntest.only("rejects", (t) => { Promise.reject(new Error("lost")); t.pass(); });\ntest("other", (t) => t.pass());\n`,
    });
    const suite = await project.suite();

    expect(outcomesOf(suite), suite.log).toEqual([
      "failed test/a.js::waits",
      "failed test/b.js::throws",
      "failed test/c.js::(outside any test)",
      "passed test/c.js::rejects",
      "skipped test/c.js::other",
    ]);
    expect(unrunIn(suite)).toEqual(["test/a.js::waits"]);
  });
});

describe.each([
  ["tape", 'const test = require("tape");', "(t) => t.end()", ""],
  ["uvu", 'const { test } = require("uvu");', "() => {}", "test.run();"],
])("%s", (runner, header, passes, footer) => {
  test("started by an index of files, goes on past a test that throws late or never ends", async () => {
    await using project = await projectOf(runner, {
      "repopilot.yaml": "test: node test/index.cjs\n",
      "test/index.cjs": 'require("./a.cjs");\nrequire("./b.cjs");\n',
      "test/a.cjs": `${header}
test("throws", () => new Promise(() => setTimeout(() => { throw new Error("late"); })));
test("stalls", () => new Promise(() => {}));
${footer}`,
      "test/b.cjs": `${header}\ntest("passes", ${passes});\n${footer}`,
    });
    const suite = await project.suite();

    expect(outcomesOf(suite), suite.log).toEqual([
      "failed test/a.cjs::stalls",
      "failed test/a.cjs::throws",
      "passed test/b.cjs::passes",
    ]);
    expect(suite.endings).toMatchObject([{ kind: "failures" }]);
  });
});

describe("jasmine", () => {
  test("is heard after a helper clears its reporters, and a failed beforeAll leaves its specs not run", async () => {
    await using project = await projectOf("jasmine", {
      "spec/support/jasmine.json": '{ "spec_dir": "spec", "spec_files": ["*Spec.js"], "helpers": ["helpers/*.js"] }\n',
      "spec/helpers/quiet.js": "jasmine.getEnv().clearReporters();\n",
      "spec/aSpec.js": `describe("setup", () => {\n  beforeAll(() => { throw new Error("no fixture"); });\n  it("never runs", () => {});\n});\n`,
    });
    const suite = await project.suite();

    expect(suite.tests, suite.log).toMatchObject([
      { id: "spec/aSpec.js::setup::never runs", in_setup: true, message: expect.stringContaining("no fixture") },
    ]);
  });
});

describe("playwright", () => {
  test("drives the machine's Chromium against its `webServer`, and names the browsers that it leaves out", async (context) => {
    needsProgram(context, "chromium");
    await using project = await projectOf("playwright", {
      "playwright.config.ts": `import { defineConfig, devices } from "@playwright/test";
export default defineConfig({
  testDir: "./e2e",
  timeout: 0,
  use: { baseURL: "http://127.0.0.1:4173" },
  webServer: { command: "node server.js", port: 4173 },
  projects: [{ name: "chrome", use: devices["Desktop Chrome"] }, { name: "safari", use: devices["Desktop Safari"] }],
});
`,
      "server.js": `import { createServer } from "node:http";
createServer((_, reply) => reply.setHeader("content-type", "text/html").end("<script>document.title = 2 * 2</script>")).listen(4173);
`,
      "e2e/page.spec.ts": `import { expect, test } from "@playwright/test";
test.describe.configure({ mode: "serial" });
for (const title of ["4", "5", "6"])
  test(title, async ({ page }) => { await page.goto("/"); expect(await page.title()).toBe(title); });
`,
    });
    const suite = await project.suite();

    expect(outcomesOf(suite), suite.log).toEqual([
      "failed e2e/page.spec.ts::chrome::5",
      "failed e2e/page.spec.ts::chrome::6",
      "passed e2e/page.spec.ts::chrome::4",
    ]);
    expect(unrunIn(suite)).toEqual(["e2e/page.spec.ts::chrome::6"]);
    expect((await project.detect()).plan.omissions).toMatchObject([
      { what: expect.stringContaining("WebKit"), is_test: true },
    ]);
  });
});

describe("bun test", () => {
  test("is installed by Bun, and a failed afterAll fails the tests before it", async (context) => {
    needsProgram(context, "bun");
    await using project = await projectOf("bun test", {
      "bunfig.toml": "",
      "a.test.ts": `describe("a", () => describe("b", () => {\n  afterAll(() => { throw new Error("left a mess"); });\n  test("c", () => {});\n}));\n`,
    });
    const suite = await project.suite();

    expect((await project.detect()).manager.name).toBe("bun");
    expect(suite.tests[0], suite.log).toMatchObject({
      id: "a.test.ts::a::b::c",
      message: expect.stringContaining("left a mess"),
    });
  });
});

describe("tap", () => {
  test("counts a file's own assertions as one test, and a script that asserts nothing through tap as none", async () => {
    await using project = await projectOf("tap", {
      "test/loose.js": 'import t from "tap";\nt.pass();\nt.equal(1, 2);\n',
      "test/plain.js": 'import assert from "node:assert";\nassert(true);\n',
    });
    const suite = await project.suite();

    expect(outcomesOf(suite), suite.log).toEqual([
      "failed test/loose.js::(top level)",
      "skipped test/plain.js::(the whole file)",
    ]);
  });
});

test.each([
  ["tap", ".taprc", "jobs: 1\n", "jobs: 1\nreporter: dot\n", "jobs: 1\ngrep: [a]\n"],
  ["bun test", "bunfig.toml", "", "[install]\nexact = true\n", '[test]\npreload = ["./a.ts"]\n'],
  [
    "playwright",
    "playwright.config.ts",
    'export default { reporter: "dot" };',
    'export default { reporter: "line" };',
    "export default { grep: /a/ };",
  ],
  [
    "ava",
    "ava.config.js",
    "export default { verbose: true };",
    "export default { verbose: false };",
    'export default { match: ["a"] };',
  ],
  ["jasmine", "spec/support/jasmine.json", '{"spec_files":["a"]}', '{ "spec_files": ["a"] }', '{"spec_files":["b"]}'],
  ["mocha", ".mocharc.yml", "spec: a\nreporter: dot\n", "spec: a\nreporter: tap\n", "spec: b\nreporter: dot\n"],
])("%s: in %s, only what bears on tests is configuration", async (name, path, text, harmless, steering) => {
  await using project = await tempProject(JAVASCRIPT_SAMPLES[name].files);
  const { runner } = await project.detect();
  const [before, ...after] = await Promise.all(
    [text, harmless, steering].map((each) => runner.configurationIn(path, each)),
  );

  expect(after.map((each) => each === before)).toEqual([true, false]);
});
