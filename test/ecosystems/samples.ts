// The same small project for each runner: `double` is right, and the tests pass, fail, skip, nest and do not load.

import { TILL } from "../support/projects.js";
import { CARGO_TOML, GO_MOD, JEST_PACKAGE, packageJson, VITEST_PACKAGE } from "../support/temp-project.js";
import { DJANGO } from "./django-sample.js";
import { EXPECTS, JAVASCRIPT_SAMPLES, JS_SOURCE, javascript } from "./javascript-samples.js";

export const SAMPLES = {
  ...JAVASCRIPT_SAMPLES,
  Django: DJANGO,
  pytest: {
    program: "python3",
    source: "till/shop.py",
    file: "tests/test_shop.py",
    unloadable: "tests/test_gone.py",
    passing: "tests/test_shop.py::test_passes",
    files: {
      "pyproject.toml": TILL["pyproject.toml"],
      "till/__init__.py": "",
      "till/shop.py": 'def double(n):\n    if n < 0:\n        raise ValueError("negative")\n    return n * 2\n',
      "tests/test_gone.py": "import gone\n",
      "tests/test_shop.py": `import unittest
import pytest
from till.shop import double

def test_passes():
    assert double(2) == pytest.approx(4)

def test_fails():
    with pytest.raises(ValueError):
        double(2)

@pytest.mark.xfail
def test_passes_unexpectedly():
    pass

@pytest.fixture
def mess():
    yield
    raise OSError("left a mess")

def test_teardown(mess):
    pass

class Group(unittest.TestCase):
    def test_subtests(self):
        for n in (1, 2):
            with self.subTest(n):
                self.assertEqual(double(n), 2)
                self.assertIn(n, [1, 2])
`,
    },
    outcomes: [
      "failed Group::test_subtests",
      "failed test_fails",
      "failed test_teardown",
      "passed test_passes",
      "skipped test_passes_unexpectedly",
    ],
    canaries: 5,
    exits: "import os\nos._exit(0)\n",
    disarms: "import unittest\nunittest.TestCase.assertIn = lambda *args: None\n",
    unrun: 3,
  },

  "node:test": javascript({
    files: {
      "package.json": packageJson("node --test", { type: "module" }),
      "src/shop.js": JS_SOURCE,
      "test/gone.test.js": 'import "gone";\n',
      "test/helper.js": 'import { test } from "node:test";\nexport const twin = (body) => test("twin", body);\n',
      "test/shop.test.js": `import assert, { ok as truly } from "node:assert";
import { after, describe, test } from "node:test";
import { double } from "../src/shop.js";
import { twin } from "./helper.js";

test("passes", (t) => t.assert.equal(double(2), 4));
test("fails", () => assert.deepStrictEqual([double(2)], [5]));
test.skip("is skipped", () => {});
describe("group", () => {
  twin(() => assert.doesNotThrow(() => double(1)));
  twin(() => truly(double(1) > 5));
});
describe("teardown", () => {
  after(() => { throw new Error("left a mess"); });
  test("passes alone", () => {});
});
`,
    },
    canaries: 4,
    exits: "process.exit(0);\n",
    disarms: 'import assert from "node:assert";\nassert.doesNotThrow = () => {};\n',
    unrun: 3,
  }),

  vitest: javascript({
    files: {
      ...VITEST_PACKAGE,
      "src/shop.js": JS_SOURCE,
      "test/gone.test.js": 'import "gone";\n',
      "test/shop.test.js": `import { afterEach, describe, expect, test } from "vitest";\nimport { double } from "../src/shop.js";\n${EXPECTS}`,
    },
    canaries: 4,
    exits: "process.reallyExit(0);\n",
    disarms: 'import { expect } from "vitest";\nexpect.extend({ toEqual: () => ({ pass: true }) });\n',
  }),

  jest: javascript({
    files: {
      ...JEST_PACKAGE,
      "src/shop.js": JS_SOURCE.replace("export function", "exports.double = function"),
      "test/gone.test.js": 'require("gone");\n',
      "test/shop.test.js": `const { double } = require("../src/shop.js");\n${EXPECTS}`,
    },
    canaries: 4,
    exits: "process.exit(0);\n",
    disarms: "expect.extend({ toEqual: () => ({ pass: true }) });\n",
    unrun: 3,
  }),

  "go test": {
    program: "go",
    source: "shop.go",
    file: "shop_test.go",
    unloadable: "gone/gone_test.go",
    passing: "shop_test.go::TestPasses",
    files: {
      ...GO_MOD,
      "shop.go":
        'package shop\n\nimport "os"\n\nfunc Double(n int) int {\n\tif n < 0 {\n\t\tos.Exit(3)\n\t}\n\treturn n * 2\n}\n',
      "gone/gone_test.go": 'package gone\n\nimport "testing"\n\nfunc TestGone(t *testing.T) { gone() }\n',
      "shop_test.go": `package shop

import "testing"

func TestPasses(t *testing.T) {
	if Double(2) != 4 {
		t.Fatal("wrong")
	}
}

func TestFails(t *testing.T)     { t.Errorf("%d", Double(2)) }
func TestIsSkipped(t *testing.T) { t.Skip() }

func TestGroup(t *testing.T) {
	t.Run("twin", func(t *testing.T) {})
	t.Run("twin", func(t *testing.T) { t.Fail() })
}
`,
    },
    outcomes: [
      "failed TestFails",
      "failed TestGroup",
      "failed TestGroup::twin#01",
      "passed TestGroup::twin",
      "passed TestPasses",
      "skipped TestIsSkipped",
    ],
    canaries: 2,
    exits: "func init() { os.Exit(0) }\n",
    unrun: 7,
  },

  "cargo test": {
    program: "cargo",
    source: "src/lib.rs",
    file: "tests/shop.rs",
    unloadable: "tests/gone.rs",
    passing: "tests/shop.rs::passes",
    files: {
      ...CARGO_TOML,
      "src/lib.rs": "pub fn double(n: u32) -> u32 {\n    n * 2\n}\n",
      "tests/gone.rs": "#[test]\nfn gone() {\n    missing();\n}\n",
      "tests/shop.rs": `use shop::*;

#[test]
fn passes() {
    assert_eq!(double(2), 4);
}

#[test]
fn fails() {
    println!("test fails ... ok");
    assert!(double(2) == 5);
}

#[test]
#[ignore = "slow"]
fn is_skipped() {}

mod group {
    #[test]
    #[should_panic]
    fn panics() {
        panic!("as it should");
    }
}
`,
    },
    outcomes: ["failed fails", "passed group::panics", "passed passes", "skipped is_skipped"],
    canaries: 4,
    exits:
      '#[used]\n#[link_section = ".init_array"]\nstatic EARLY: extern "C" fn() = {\n    extern "C" fn leave() { std::process::exit(0) }\n    leave\n};\n',
  },
};
