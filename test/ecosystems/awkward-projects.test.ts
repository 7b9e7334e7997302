// Right patches in ordinary projects that are laid out or run in an awkward way. Each must pass with no help.
import { expect, test } from "vitest";
import { CART, CART_BUG, CART_FIX, CART_TESTS, TILL, TILL_BUG, TILL_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { CARGO_TOML, GO_MOD, needsProgram, packageJson } from "../support/temp-project.js";

const esm = (line, more = {}) => packageJson(line, { type: "module", ...more });
const CART_PATCH = { "src/cart.js": CART_FIX };
const TILL_PATCH = { "till/prices.py": TILL_FIX };
const BUILD = "mkdir -p dist && cp src/*.js dist/";
const RUST = (sum, tests = "") => `pub fn next(n: u8) -> u8 {\n    ${sum}\n}\n${tests}`;
const C_MODULE = (value) => `#include <Python.h>
static struct PyModuleDef module = { PyModuleDef_HEAD_INIT, "fast" };
PyMODINIT_FUNC PyInit_fast(void) { PyObject *m = PyModule_Create(&module); PyModule_AddIntConstant(m, "answer", ${value}); return m; }
`;
const JUNIT_SCRIPT = `mkdir -p reports
[ "$(cat answer.txt)" = 42 ] || fault='<failure message="wrong&#10;answer"/>'
echo "<testsuite name='shell'><testcase name='answer'>$fault</testcase></testsuite>" > reports/a.xml
[ -z "$fault" ]
`;

const PROJECTS = {
  "tests that import a build, behind a linter that is not installed": {
    files: {
      ...CART,
      "package.json": esm("", { scripts: { pretest: "npm run build", build: BUILD, test: "eslint . && node --test" } }),
      "test/cart.test.js": CART_TESTS.replace("../src/", "../dist/"),
    },
    patch: CART_PATCH,
    fixed: "test/cart.test.js::rounds",
  },
  "a workspace package whose entry point only `prepare` builds": {
    files: {
      "package.json": esm("npm test --workspaces --if-present", { workspaces: ["cart", "app"] }),
      "cart/package.json": esm("", { name: "cart", main: "dist/cart.js", scripts: { prepare: BUILD } }),
      "cart/src/cart.js": CART_BUG,
      "app/package.json": esm("node --test", { name: "app", dependencies: { cart: "*" } }),
      "app/cart.test.js": CART_TESTS.replace("../src/cart.js", "cart"),
    },
    patch: { "cart/src/cart.js": CART_FIX },
    fixed: "app/cart.test.js::rounds",
  },
  "tests that run from where they are compiled to": {
    files: {
      "package.json": esm("npm run build && node --test dist/*.test.js", {
        scripts: { build: BUILD, test: "npm run build && node --test dist/*.test.js" },
      }),
      "src/cart.js": CART_BUG,
      "src/cart.test.js": CART_TESTS.replace("../src/", "./"),
    },
    patch: CART_PATCH,
    fixed: "src/cart.test.js::rounds",
  },
  "a script with its own variable, set-up file, quoted glob and forced exit": {
    files: {
      ...CART,
      "test/cart.test.js": null,
      "package.json": esm('cross-env PLACE="a b" node --import ./boot.js --test --test-force-exit "checks/**/*.js"'),
      "boot.js": "globalThis.place = process.env.PLACE;\n",
      "checks/deep/cart.js": `${CART_TESTS.replace("../", "../../")}test("place", () => assert.equal(place, "a b"));\nsetInterval(() => {}, 1000);\n`,
    },
    patch: CART_PATCH,
    fixed: "checks/deep/cart.js::rounds",
  },
  "a project in a folder whose name has a space": {
    files: Object.fromEntries(Object.entries(CART).map(([path, text]) => [`my app/${path}`, text])),
    patch: { "my app/src/cart.js": CART_FIX },
    fixed: "my app/test/cart.test.js::rounds",
  },
  "a project whose patch brings its first test": {
    files: { ...TILL, "tests/test_prices.py": null },
    patch: { ...TILL_PATCH, "tests/test_prices.py": TILL["tests/test_prices.py"] },
    fixed: "tests/test_prices.py::test_rounds",
  },
  "unittest alone, in a tests.py": {
    files: {
      ...TILL,
      "tests/test_prices.py": null,
      "till/tests.py":
        "import unittest\nfrom .prices import total\n\nclass Prices(unittest.TestCase):\n\tdef test_rounds(self):\n\t\tself.assertEqual(total(999, 50), 500)\n",
    },
    patch: TILL_PATCH,
    fixed: "till/tests.py::Prices::test_rounds",
  },
  "pytest with xdist, its own names, a marker filter and warnings as errors": {
    files: {
      "requirements-dev.txt": "pytest-xdist\npytest-cov\n",
      "pytest.ini":
        "[pytest]\naddopts = -x -n 2 -m unit --cov=till\nmarkers = unit\npython_files = check_*.py\npython_functions = check\nfilterwarnings = error\n",
      "till/prices.py": TILL_BUG,
      "qa/check_prices.py":
        "import pytest\nfrom till.prices import total\n\n@pytest.mark.unit\ndef check_rounds():\n    assert total(999, 50) == 500\n",
    },
    patch: TILL_PATCH,
    fixed: "qa/check_prices.py::check_rounds",
  },
  "a C extension, on pytest 6": {
    program: "cc",
    files: {
      "requirements-test.txt": "pytest==6.2.5\n",
      "setup.py":
        'from setuptools import Extension, setup\nsetup(name="fast", packages=[], ext_modules=[Extension("fast", ["fast.c"])])\n',
      "fast.c": C_MODULE(41),
      "tests/test_fast.py": "import fast\n\ndef test_answer():\n    assert fast.answer == 42\n",
    },
    patch: { "fast.c": C_MODULE(42) },
    fixed: "tests/test_fast.py::test_answer",
  },
  "a Go package whose base panics, in an inner folder": {
    program: "go",
    files: {
      ...GO_MOD,
      "list/list.go": "package list\n\nfunc Last(all []int) int { return all[len(all)] }\n",
      "list/list_test.go":
        'package list_test\n\nimport (\n\t"testing"\n\n\t"example.com/shop/list"\n)\n\nfunc TestLast(t *testing.T) {\n\tif list.Last([]int{1, 2}) != 2 {\n\t\tt.Error()\n\t}\n}\n\nfunc TestOther(t *testing.T) {}\n',
    },
    patch: { "list/list.go": "package list\n\nfunc Last(all []int) int { return all[len(all)-1] }\n" },
    fixed: "list/list_test.go::TestLast",
  },
  "a Go package whose base does not compile, with two test files": {
    program: "go",
    files: {
      ...GO_MOD,
      "a.go": "package shop\n\nvar a int = true\n",
      "a_test.go": 'package shop\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n',
      "b_test.go": 'package shop\n\nimport "testing"\n\nfunc TestB(t *testing.T) {}\n',
    },
    patch: { "a.go": "package shop\n\nvar a int = 1\n" },
    fixed: ["a_test.go::TestA", "b_test.go::TestB"],
  },
  "a Rust workspace whose patch brings its first inline test": {
    program: "cargo",
    files: {
      "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
      "shop/Cargo.toml": CARGO_TOML["Cargo.toml"],
      "shop/src/lib.rs": RUST("n + 1"),
    },
    patch: {
      "shop/src/lib.rs": RUST(
        "n.saturating_add(1)",
        "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn top() {\n        assert_eq!(super::next(u8::MAX), u8::MAX);\n    }\n}\n",
      ),
    },
    fixed: "shop/src/lib.rs::tests::top",
  },
  "a shell script that writes JUnit XML over a committed report": {
    files: {
      "repopilot.yaml": "test: sh run.sh\njunit: reports\n",
      "run.sh": JUNIT_SCRIPT,
      "answer.txt": "41",
      "reports/old.xml": "<testsuite><testcase name='old'><failure/></testcase></testsuite>",
    },
    patch: { "answer.txt": "42" },
    fixed: "shell::answer",
  },
};

test.for(Object.entries(PROJECTS))("%s", async ([, { program, files, patch, fixed }], context) => {
  needsProgram(context, program);
  await using repo = tempRepo(files);
  const { verdict, reasons, tests, warnings } = await repo.verify(patch);

  expect({ verdict, reasons, fixed: tests.fixed }).toEqual({ verdict: "PASS", reasons: [], fixed: [fixed].flat() });
  if (!files["repopilot.yaml"]) expect(warnings).toEqual([]);
});

test("a command with no per-test results can fail, and never passes", async () => {
  await using repo = tempRepo({ "repopilot.yaml": 'test: "! grep -q bad data/*"\n', "data/a.txt": "good" });

  expect((await repo.verify({ "data/a.txt": "bad" })).verdict).toBe("FAIL");
  expect((await repo.verify({ "data/a.txt": "better" })).verdict).toBe("INCONCLUSIVE");
});
