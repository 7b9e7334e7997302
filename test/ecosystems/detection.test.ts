import { describe, expect, test } from "vitest";
import { CART, TILL } from "../support/projects.js";
import { CARGO_TOML, GO_MOD, packageJson, tempProject } from "../support/temp-project.js";

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const scripts = (all) => ({ "package.json": JSON.stringify({ scripts: all }) });

async function detected(files, changed = []) {
  await using project = await tempProject(files);
  const { folder, runner, command, manager, plan } = await project.detect(changed);
  return {
    folder,
    runner: runner.name,
    line: command.argv.join(" "),
    manager: manager?.name,
    steps: plan.steps.map(({ kind, command }) => `${kind}: ${command}`),
    leftOut: plan.omissions.map(({ what, is_test }) => `${is_test ? "test" : "no test"}: ${what}`),
    collects: command.collects,
  };
}

describe("the runner behind a script", () => {
  test.each([
    [{ test: "pnpm lint && vitest run --typecheck", lint: "eslint ." }, "vitest", "vitest run --typecheck"],
    [{ test: "npm run test:unit -- --silent", "test:unit": "jest -i" }, "jest", "jest -i --silent"],
    [{ test: "cross-env TZ=UTC c8 --reporter lcov node --test" }, "node:test", "TZ=UTC node --test"],
    [{ test: "export A=1; npx --yes jest 2>&1 | tee log" }, "jest", "A=1 jest"],
    [{ test: "run-s lint test:*", lint: "custom-linter", "test:js": "yarn jest", "test:types": "tsd" }, "jest", "jest"],
    [{ test: "standard && borp -C && tsd" }, "node:test", "borp -C"],
    [{ test: "dotenv -e .env.test -- vitest" }, "vitest", "dotenv -e .env.test -- vitest"],
    [
      { test: "node --experimental-vm-modules node_modules/jest/bin/jest.js" },
      "jest",
      "node --experimental-vm-modules node_modules/jest/bin/jest.js",
    ],
    [{ test: "react-scripts test" }, "jest", "react-scripts test"],
    [{ test: 'concurrently "npm:lint" "npm:unit"', lint: "xo", unit: "tsx --test" }, "node:test", "tsx --test"],
    [{ test: "playwright test", "test:unit": "vitest" }, "vitest and playwright", "vitest && playwright test"],
    [{ test: 'pnpm run "/^test:.*/"', "test:a": "ava", "test:b": "uvu" }, "ava and uvu", "ava && uvu"],
    [{ test: "cypress run", "test:unit": "vitest" }, "vitest", "vitest"],
    [
      { test: "nyc -i ts-node/register --all mocha" },
      "mocha",
      'NODE_OPTIONS="$NODE_OPTIONS --require=ts-node/register" mocha',
    ],
    [{ test: "istanbul cover _mocha --report html -- -R dot" }, "mocha", "_mocha -R dot"],
    [{ test: "bun run unit", unit: "bun test src" }, "bun test", "bun test src"],
    [{ test: "vitest run && qunit" }, "vitest and the test command", "vitest run && qunit"],
    [{ test: "qunit" }, "the test command", "npm run test"],
    [{ test: "npm test" }, "the test command", "npm run test"],
  ])("%j", async (all, runner, line) => {
    expect(await detected(scripts(all))).toMatchObject({ runner, line });
  });

  test("builds and unknown steps are kept, types are checked, and linters are left out", async () => {
    const all = {
      pretest: "node gen.js",
      test: "tsc --noEmit && npm run build && node --test",
      build: "tsc",
      plan: "1. tsc: a build; 2. node --test: a result for each test",
      posttest: "xo",
    };
    expect(await detected(scripts(all))).toMatchObject({
      steps: ["exit-code: node gen.js", "check: tsc --noEmit", "build: tsc", "per-test: node --test"],
      leftOut: ["no test: xo"],
    });
  });

  test.each([
    ["node --test && node integration/run.js", ["per-test: node --test", "exit-code: node integration/run.js"], []],
    ["node --test; ./verify-output", ["per-test: node --test", "exit-code: ./verify-output"], []],
    ["node --test && karma start", ["per-test: node --test"], ["test: karma start"]],
    ["c8 --100 node --test && c8 report", ["per-test: node --test"], ["no test: c8 --100", "no test: c8 report"]],
    ["node --test | grep -q ok", ["per-test: node --test", "exit-code: node --test | grep -q ok"], []],
    [
      "node --test && for f in a b; do ./$f; done",
      ["per-test: node --test", "exit-code: for f in a b; do ./$f; done"],
      [],
    ],
    ["sh run.sh --verbose", ["per-test: node --test --verbose", "exit-code: node smoke.js"], []],
  ])("the plan of `%s`", async (test, steps, leftOut) => {
    const files = { ...scripts({ test }), "run.sh": '#!/bin/sh\r\nset -e\r\nnode --test "$@"\r\nnode smoke.js\r\n' };
    expect(await detected(files)).toMatchObject({ steps, leftOut });
  });

  test.each([
    ["uv run --with x python -m pytest -q", "pytest"],
    ["coverage run -m unittest discover -s tests", "pytest"],
    ["go vet ./... && go test -tags unit ./...", "go test"],
    ["cargo +nightly test --all-features", "cargo test"],
    ["if true; then pytest; fi", "the test command"],
  ])("the stated command %s", async (line, runner) => {
    expect(await detected({ "repopilot.yaml": JSON.stringify({ test: line }) })).toMatchObject({ runner });
  });
});

test("nextest's profile is not taken for Cargo's", async () => {
  const test = "cargo nextest run --profile ci --cargo-profile fast --retries 2";
  await using project = await tempProject({ ...CARGO_TOML, "repopilot.yaml": JSON.stringify({ test }) });
  expect((await project.detect()).warm).toEqual(["{ cargo test --profile=fast --no-run; } || true"]);
});

test.each([
  [
    { "uv.lock": "", "pyproject.toml": '[dependency-groups]\ndev = ["a"]\ntest = ["b"]\ndocs = ["c"]' },
    /--group dev --group test$/,
  ],
  [
    { "pdm.lock": '[[package]]\nname = "a"\nversion = "1.2"', "pyproject.toml": '[project]\ndependencies = ["a"]' },
    /a==1.2 > (\S+); .* -c \1 a$/,
  ],
])("set-up follows %j", async (files, line) => {
  await using project = await tempProject({ ...TILL, ...files });
  const { checks } = (await project.repo.cli("doctor", "--json")).json();
  expect(checks.find(({ name }) => name === "set-up").detail).toMatch(line);
});

describe("the files that hold tests follow the project's settings", () => {
  test.each([
    [{ "pytest.ini": "[pytest]\r\npython_files =\r\n  check_*.py\r\n", "qa/check_a.py": "" }, "qa/check_b.py"],
    [{ "app/tests.py": "class A(TestCase):\n    def test_a(self): pass\n" }, "other/tests.py"],
    [
      {
        ...scripts({ test: "vitest" }),
        "vite.config.ts": 'export default { test: { include: ["qa/**/*.ts"], coverage: { include: ["src/**"] } } }',
      },
      "qa/a.ts",
    ],
    [{ "package.json": packageJson("jest", { jest: { testRegex: "/qa/.*\\.js$" } }) }, "qa/a.js"],
    [scripts({ test: "node --test qa/*.js" }), "qa/a.js"],
  ])("%j", async (files, path) => {
    const { collects } = await detected(files);
    expect([path, "src/a.ts", "src/a.py"].map(collects)).toEqual([true, false, false]);
  });
});

describe("a repository of several projects", () => {
  const POLYGLOT = {
    ...under("api", TILL),
    ...under("web", CART),
    ...under("examples/one", GO_MOD),
    "shared/rates.json": "{}",
  };

  test("every project is tested, and an example only when the patch touches it", async () => {
    expect(await detected(POLYGLOT, ["web/src/cart.js"])).toMatchObject({
      folder: "",
      line: "(in api) pytest && (in web) node --test",
      leftOut: ["no test: the go tests in examples/one"],
    });
    expect((await detected(POLYGLOT, ["examples/one/a.go"])).line).toContain("(in examples/one) go test");
  });

  test("languages that share the root are all tested", async () => {
    expect((await detected({ ...GO_MOD, ...CARGO_TOML }, ["a.go"])).line).toBe("cargo test && go test ./...");
  });

  const member = (name, dependencies = {}) => ({
    [`packages/${name}/package.json`]: packageJson("node --test", { name, dependencies }),
  });

  test.each(["pnpm -r test", "pnpm --filter b test", undefined])(
    "a workspace whose script is %s tests every package",
    async (script) => {
      const root = { "package.json": packageJson(script), "pnpm-workspace.yaml": "packages: [packages/*]" };
      const files = { ...root, ...member("a", { b: "workspace:*" }), ...member("b"), ...member("c") };
      expect(await detected(files, ["packages/b/index.js"])).toMatchObject({
        manager: "pnpm",
        line: "(in packages/b) node --test && (in packages/a) node --test && (in packages/c) node --test",
      });
    },
  );

  test("a package whose tests the root's runner collects is not tested twice", async () => {
    const root = { "package.json": packageJson("node --test", { workspaces: ["packages/*"] }) };
    expect((await detected({ ...root, ...member("a"), "packages/a/a.test.js": "" })).line).toBe("node --test");
  });

  test("a Go module in the test folder is tested too", async () => {
    const files = { "go.mod": "module x\n", "test/go.mod": "module x/test\n" };
    expect((await detected(files, ["a.go"])).line).toBe("go test ./... && (in test) go test ./...");
  });

  test("a Cargo workspace is one project", async () => {
    const files = { "Cargo.toml": '[workspace]\nmembers = ["a"]\n', ...under("a", CARGO_TOML) };
    expect(await detected(files, ["a/src/lib.rs"])).toMatchObject({ folder: "", line: "cargo test --workspace" });
  });
});

test.each([
  [{ "README.md": "" }, "No test runner was found"],
  [{ "repopilot.yaml": "folder: gone\n" }, "the base has no folder gone"],
  [{ "repopilot.yaml": "test: pytest\u00a0-q\n" }, "has a no-break space"],
  [{ "repopilot.yaml": "junit: out.xml\n" }, "`junit` needs `test`"],
  [{ "repopilot.yaml": "folder: ../out\n" }, "must be a relative path inside"],
  [{ "repopilot.yaml": "test: make\nstup: x\n" }, 'line 2: unknown key "stup"'],
])("%j is an error that names its cause", async (files, message) => {
  await expect(detected(files)).rejects.toThrow(message);
});

test("doctor shows what was detected, why, and what is left out", async () => {
  await using project = await tempProject({ ...CART, ...scripts({ test: "eslint . && tsc && node --test" }) });
  const { checks } = (await project.repo.cli("doctor", "--json")).json();
  expect(Object.fromEntries(checks.map(({ name, detail }) => [name, detail]))).toMatchObject({
    tests: "node --test, because the test script is `eslint . && tsc && node --test`",
    "set-up": expect.stringMatching(/^npm on node \d+/),
    build: "tsc",
    "left out": "eslint .",
  });
});
