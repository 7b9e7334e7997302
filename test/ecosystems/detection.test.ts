import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { shellLine } from "../../src/core/shell.js";
import { commandsIn, textsIn } from "../../src/project/shell/calls.js";
import { CART, TILL } from "../support/projects.js";
import { CARGO_TOML, GO_MOD, packageJson, tempProject } from "../support/temp-project.js";

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const scripts = (all) => ({ "package.json": JSON.stringify({ scripts: all }) });

async function detected(files, changed = []) {
  await using project = await tempProject(files);
  const { folder, runner, command, manager, scripts: steps } = await project.detect(changed);
  return {
    folder,
    runner: runner.name,
    line: command.argv.join(" "),
    manager: manager?.name,
    ...steps,
    collects: command.collects,
  };
}

test("a shell line gives back the words that it was made of", () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom(..."ab '\"\\$&|;()#<>`*é") }), { minLength: 1 });
  const property = fc.property(words, (texts) => {
    expect(commandsIn(shellLine(...texts)).map((command) => textsIn(command.words))).toEqual([texts]);
  });
  fc.assert(property, { seed: 1 });
});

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
    [{ test: "playwright test", "test:unit": "vitest" }, "vitest", "vitest"],
    [{ test: "vitest run && mocha" }, "vitest and the test command", "vitest run && mocha"],
    [{ test: "mocha" }, "the test command", "npm run test"],
    [{ test: "npm test" }, "the test command", "npm run test"],
  ])("%j", async (all, runner, line) => {
    expect(await detected(scripts(all))).toMatchObject({ runner, line });
  });

  test("builds are kept, unknown steps may fail, and checks are left out", async () => {
    const all = {
      pretest: "node gen.js",
      test: "tsc --noEmit && npm run build && node --test",
      build: "tsc",
      posttest: "xo",
    };
    expect(await detected(scripts(all))).toMatchObject({
      builds: ["(node gen.js) || true", "tsc"],
      leftOut: ["tsc --noEmit", "xo"],
    });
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

  test.each([
    [["api/till/prices.py", "README.md"], { folder: "api", runner: "pytest", manager: "pip" }],
    [["web/src/cart.js"], { folder: "web", runner: "node:test", manager: "npm" }],
    [["api/till/prices.py", "web/src/cart.js"], { folder: "", line: "(in api) pytest && (in web) node --test" }],
    [["shared/rates.json"], { runner: "pytest and node:test" }],
    [[], { runner: "pytest and node:test" }],
  ])("tests what %j concerns", async (changed, expected) => {
    expect(await detected(POLYGLOT, changed)).toMatchObject(expected);
  });

  test("languages that share the root are told apart by the changed files", async () => {
    const files = { ...GO_MOD, ...CARGO_TOML, ...TILL };
    expect(await detected(files, ["a.go"])).toMatchObject({ runner: "go test" });
    expect(await detected(files, ["src/lib.rs"])).toMatchObject({ runner: "cargo test" });
  });

  test("a workspace tests the changed package and those that depend on it", async () => {
    const member = (name, dependencies = {}) => ({
      [`packages/${name}/package.json`]: packageJson("node --test", { name, dependencies }),
    });
    const root = { "package.json": packageJson("pnpm -r test"), "pnpm-workspace.yaml": "packages: [packages/*]" };
    const files = { ...root, ...member("a", { b: "workspace:*" }), ...member("b"), ...member("c") };
    expect(await detected(files, ["packages/b/index.js"])).toMatchObject({
      manager: "pnpm",
      line: "(in packages/b) node --test && (in packages/a) node --test",
    });
    expect((await detected(files, ["packages/b/index.js", "tsconfig.json"])).line).toContain("packages/c");
  });

  test("a Go module is tested along with those that replace it by its folder", async () => {
    const files = {
      "lib/go.mod": "module x/lib\n",
      "app/go.mod": "module x/app\nreplace x/lib => ../lib\n",
      "cli/go.mod": "module x/cli\n",
    };
    expect((await detected(files, ["lib/a.go"])).line).toBe("(in app) go test ./... && (in lib) go test ./...");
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
