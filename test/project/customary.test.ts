// What Makefiles, justfiles, tox, nox and workflows add to a test plan.
import { expect, test } from "vitest";
import { configDocument } from "../../src/core/config.js";
import { ecosystems } from "../../src/ecosystems/ecosystems.js";
import { detectProject } from "../../src/project/project.js";
import { TILL } from "../support/projects.js";
import { CARGO_TOML, GO_MOD } from "../support/temp-project.js";

function detect(texts, config = {}) {
  const files = {
    paths: Object.keys(texts),
    has: (path) => path in texts,
    oid: () => "",
    text: async (path) => texts[path],
  };
  return detectProject({ files, ecosystems }, configDocument.schema.parse(config));
}

async function planOf(texts, config) {
  const { plan } = await detect(texts, config);
  return [...plan.steps.map(({ command }) => command), ...plan.omissions.map(({ what }) => `not ${what}`)];
}

const workflow = (steps) => ({
  ".github/workflows/ci.yml": JSON.stringify({
    jobs: {
      windows: { "runs-on": "windows-latest", env: { WRONG: "1" }, steps: [{ run: "pytest" }] },
      test: { "runs-on": "ubuntu-latest", strategy: { matrix: { zone: ["UTC"] } }, steps },
    },
  }),
});

const CASES = [
  [
    "a Makefile's tags",
    { ...GO_MOD, Makefile: "TAGS ?= exact\ntest:\n\t@go test -race -tags $(TAGS) $(shell go list ./...)\n" },
    ["go test -tags=exact ./..."],
  ],
  [
    "its other steps, less installing and linting",
    {
      ...TILL,
      Makefile:
        "export MODE = test\ntest: deps\n\truff check .\n\tpytest --cov till \\\n\t\ttests\n\t./smoke.sh\ndeps:\n\tpip install -e .\n",
    },
    ["MODE=test pytest", "./smoke.sh", "not ruff check ."],
  ],
  [
    "a step that cannot be read",
    { ...TILL, Makefile: "test:\n\tpytest\n\t$(shell which sh) more-tests.sh\n" },
    ["pytest", "not … more-tests.sh"],
  ],
  [
    "a justfile",
    {
      ...CARGO_TOML,
      justfile: 'features := "exact"\n\ntest *args:\n    cargo test --features {{features}} {{args}}\n',
    },
    ["cargo test --features=exact"],
  ],
  [
    "tox's variables and doctests",
    {
      ...TILL,
      "tox.ini":
        "[testenv]\nsetenv =\n  MODE = test\ncommands =\n  lint: flake8\n  {envpython} -m pytest --doctest-modules {posargs:till tests} -n auto\n",
    },
    ["MODE=test pytest --doctest-modules till tests"],
  ],
  [
    "tox in pyproject.toml",
    {
      ...TILL,
      "pyproject.toml": '[tool.tox.env_run_base]\ncommands = [["pytest", "--ds=a.b", { replace = "posargs" }]]\n',
    },
    ["pytest --ds=a.b"],
  ],
  [
    "a nox session",
    {
      ...TILL,
      "noxfile.py":
        '@nox.session\ndef tests(session):\n    session.install(".")\n    session.run("pytest", *session.posargs)\n    session.run("python", "smoke.py")\n',
    },
    ["pytest", "python smoke.py"],
  ],
  [
    "a workflow's variables",
    {
      ...TILL,
      ...workflow([
        { run: "pip install pytest" },
        { run: "pytest -x", env: { TZ: "$\u007b{ matrix.zone }}", API_TOKEN: "a" } },
      ]),
    },
    ["TZ=UTC pytest"],
  ],
  [
    "a workflow's command, where no file suggests one",
    { "setup.py": "", "app/checks.py": "", ...workflow([{ run: "django-admin test --settings=app.s -p checks.py" }]) },
    ["python -m django test --settings=app.s -p checks.py"],
  ],
  ["a test target, where no runner is known", { Makefile: "check:\n\t./run\n" }, ["make check"]],
];

test.each(CASES)("the plan takes %s", async (_what, texts, expected) => {
  expect(await planOf(texts)).toEqual(expected);
  const withCrlf = Object.entries(texts).map(([path, text]) => [path, text.replaceAll("\n", "\r\n")]);
  expect(await planOf(Object.fromEntries(withCrlf))).toEqual(expected);
});

test.each([
  ["test: unit\n\t./smoke.sh\nunit:\n\tpytest -x $$ARGS\n", ["pytest -x $ARGS", "./smoke.sh"]],
  ["ifdef CI\nFLAGS = -x\nendif\ntest:\n\tpytest $(FLAGS)\n", ["make test"]],
  ["test: built\n\tpytest\n", ["make test"]],
])("a stated `make test` is taken apart only if all of it can be read: %j", async (Makefile, expected) => {
  expect(await planOf({ ...TILL, Makefile }, { test: "make test" })).toEqual(expected);
});

test("of a Makefile that was not asked for, only what the test target runs is configuration", async () => {
  const text = "test:\n\tpytest\n\t./smoke.sh\ndocs:\n\tsphinx-build docs\n";
  const { runner, command } = await detect({ ...TILL, Makefile: text });
  const steers = async (after) =>
    (await runner.configurationIn("Makefile", text)) !== (await runner.configurationIn("Makefile", after));
  expect([await steers(text.replace("build docs", "build site")), await steers(text.replace("\t./", "\t-./"))]).toEqual(
    [false, true],
  );
  expect(command.why).toBe("Makefile has the target test");
});
