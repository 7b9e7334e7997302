import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { graftDoctests } from "../../src/ecosystems/python/pytest/doctests.js";
import { graftRustTests } from "../../src/ecosystems/rust/runner/sources.js";
import { CART, TILL } from "../support/projects.js";
import { CARGO_TOML, GO_MOD, JEST_PACKAGE, packageJson, tempProject } from "../support/temp-project.js";

const VITEST = {
  "package.json": packageJson("vitest"),
  "vitest.config.js": 'export default { test: { setupFiles: ["./boot"] } };',
  "boot.js": "",
};
const MAIN = "package a\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n";
const MAKE = {
  "repopilot.yaml": "test: make test",
  Makefile: "RUN = ci/run.sh\ntest: unit\nunit:\n\t@sh $(RUN)\nrelease:\n\tsh ci/release.sh\n",
  "ci/run.sh": 'for each in $(cat "$(dirname "$0")/cases.txt"); do ./$each; done\n',
  "ci/cases.txt": "",
  "ci/release.sh": "",
};
const DRIVER = {
  "package.json": packageJson("node --test && node ci/run.js"),
  "ci/run.js": 'require("./suites.json");\nrequire("../round.js");\n',
  "ci/suites.json": "",
  "round.js": "",
};
const LINTED = (linter) => JSON.stringify({ scripts: { test: "npm run lint && node --test", lint: linter } });

test.each([
  ["a pytest hook", true, TILL, "conftest.py", "", "def pytest_runtest_call(item): pass\n"],
  ["a fixture", false, TILL, "conftest.py", "", "import pytest\n@pytest.fixture\ndef a(): pass\n"],
  ["a module that shadows unittest", true, TILL, "unittest.py", "", "x = 1\n"],
  ["pytest's options", true, TILL, "setup.cfg", "", "[tool:pytest]\naddopts = -k a\n"],
  ["a Python version bump", false, TILL, "pyproject.toml", '[project]\nversion = "1"', '[project]\nversion = "2"'],
  ["the test script", true, CART, "package.json", packageJson("node --test"), packageJson("echo ok")],
  [
    "a variable in the test script",
    true,
    CART,
    "package.json",
    packageJson("node --test"),
    packageJson("A=1 node --test"),
  ],
  [
    "a step before the tests",
    true,
    CART,
    "package.json",
    packageJson("node --test"),
    packageJson("node x.js && node --test"),
  ],
  ["a swap of linters", false, CART, "package.json", LINTED("standard"), LINTED("some-new-linter .")],
  [
    "a package version bump",
    false,
    CART,
    "package.json",
    packageJson("node --test"),
    packageJson("node --test", { version: "2.0.0" }),
  ],
  ["a committed dependency", true, CART, "node_modules/chai/index.js", "", "x"],
  ["Vitest's set-up file", true, VITEST, "boot.js", "", "x"],
  [
    "Vitest's settings",
    true,
    VITEST,
    "vite.config.ts",
    "export default {}",
    "export default { test: { exclude: ['a'] } }",
  ],
  ["their layout", false, VITEST, "vite.config.ts", "export default {a:'b'}", '// Why.\nexport default { a: "b", };'],
  [
    "Jest's settings",
    true,
    JEST_PACKAGE,
    "package.json",
    packageJson("jest"),
    packageJson("jest", { jest: { testMatch: [] } }),
  ],
  [
    "another package under Jest's name",
    true,
    JEST_PACKAGE,
    "package.json",
    packageJson("jest"),
    packageJson("jest", { devDependencies: { jest: "npm:x@1" } }),
  ],
  ["TestMain", true, GO_MOD, "a_test.go", MAIN, MAIN.replace("m.Run()", "0")],
  ["a test beside TestMain", false, GO_MOD, "a_test.go", MAIN, `${MAIN}func TestA(t *testing.T) {}\n`],
  ["a crate's test switch", true, CARGO_TOML, "Cargo.toml", "[lib]\n", "[lib]\ntest = false\n"],
  ["Cargo's runner", true, CARGO_TOML, ".cargo/config.toml", "", '[target.x]\nrunner = "true"\n'],
  [
    "the script of a stated command",
    true,
    { "repopilot.yaml": "test: sh run.sh", "run.sh": "" },
    "run.sh",
    "",
    "exit 0",
  ],
  ["settings in another letter case", true, TILL, "Pytest.ini", "", "[pytest]\naddopts = -k a\n"],
  ["a manifest in another letter case", true, CARGO_TOML, "cargo.toml", "", "[lib]\ntest = false\n"],
  ["a Makefile that takes the place of another", true, MAKE, "GNUmakefile", "", "test:\n"],
  ["a script that make calls", true, MAKE, "ci/run.sh", "", "exit 0"],
  ["a list that this script reads", true, MAKE, "ci/cases.txt", "a", ""],
  [
    "a shell script that is named like a test",
    true,
    { "repopilot.yaml": "test: ./run-test.sh", "run-test.sh": "" },
    "run-test.sh",
    "",
    "exit 0",
  ],
  [
    "a list of a known runner's files",
    true,
    { "repopilot.yaml": "test: pytest $(cat ci/list)", "ci/list": "" },
    "ci/list",
    "a",
    "",
  ],
  ["a list beside a driver", true, DRIVER, "ci/suites.json", "[1]", "[]"],
  ["the source that it imports", false, DRIVER, "round.js", "a", "b"],
  ["a script of another target", false, MAKE, "ci/release.sh", "", "exit 0"],
  [
    "a second step's ignored failure",
    true,
    CART,
    "package.json",
    packageJson("node --test && ./b"),
    packageJson("node --test && ./b || true"),
  ],
])("%s: is configuration is %s", async (_what, steers, files, path, before, after) => {
  await using project = await tempProject(files);
  const { runner } = await project.detect();
  expect((await runner.configurationIn(path, before)) !== (await runner.configurationIn(path, after))).toBe(steers);
});

describe("tests inside source files", () => {
  const crate = ({ body, example, inline, nested }) => `//! Shop é.

/// \`\`\`
/// assert_eq!(shop::f(), ${example});
/// \`\`\`
#[inline]
pub fn f() -> u32 { ${body} }

mod inner {
    #[test]
    fn nested() { assert_eq!(super::f(), ${nested}); }
}

#[cfg(test)]
mod tests {
    #[test]
    fn inline() { assert_eq!(super::f(), ${inline}); }
}
`;

  test("a Rust file keeps its own code and takes the other's tests and examples", async () => {
    const values = fc.record({ body: fc.nat(2), example: fc.nat(2), inline: fc.nat(2), nested: fc.nat(2) });
    const property = fc.asyncProperty(values, values, async (own, other) => {
      expect(await graftRustTests("a.rs", crate(own), crate(other))).toBe(crate({ ...other, body: own.body }));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("a Rust test module that one side lacks is added or dropped", async () => {
    const [bare, module] = ["fn f() {}\n", "#[cfg(test)]\nmod tests {}"];
    expect(await graftRustTests("a.rs", bare, bare + module)).toBe(`${bare}\n${module}\n`);
    expect(await graftRustTests("a.rs", bare + module, bare)).toBe(bare);
    expect(await graftRustTests("a.rs", "#[cfg(not(test))]\nfn f() {} // test", bare)).toContain("not(test)");
  });

  test("a Python file takes the other's docstring only where the examples differ", async () => {
    const module = (prose, result, body) =>
      `def f():\n    """${prose}\n\n    >>> f()\n    ${result}\n    """\n    return ${body}\n`;
    expect(await graftDoctests("a.py", module("New", 2, 2), module("Old", 1, 1))).toBe(module("Old", 1, 2));
    expect(await graftDoctests("a.py", module("New", 1, 2), module("Old", 1, 1))).toBe(module("New", 1, 2));
  });
});
