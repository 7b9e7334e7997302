// Files that are as they were at set-up are not compiled again.
import { expect, test } from "vitest";
import { TILL, TILL_FIX } from "../support/projects.js";
import { outcomesOf, tempProject } from "../support/temp-project.js";

const FILES = {
  ...TILL,
  "till/copy.py": "def where():\n    return where.__code__.co_filename\n",
  "till/twin.py": "def where():\n    return where.__code__.co_filename\n",
  "till/warns.py": 'PATTERN = "\\d"\n',
  "tests/test_prices.py": `import os, sys

compiled = []
sys.addaudithook(lambda event, given: event == "compile" and compiled.append(os.path.basename(str(given[1]))))
from till import copy, prices, twin, warns

def test_rounds():
    assert prices.total(999, 50) == 500

def test_prices_are_stored():
    assert "prices.py" not in compiled

def test_a_warning_is_given_again():
    assert "warns.py" in compiled

def test_like_files_keep_their_names():
    assert (copy.where(), twin.where()) == (copy.__file__, twin.__file__)
`,
};

test("stored bytecode serves an unchanged file, and never a changed one", async () => {
  await using project = await tempProject(FILES);
  const failedIn = (suite) => outcomesOf(suite).filter((each) => !each.startsWith("passed"));

  expect(failedIn(await project.suite())).toEqual(["failed tests/test_prices.py::test_rounds"]);
  expect(failedIn(await project.suite({ "till/prices.py": TILL_FIX }))).toEqual([
    "failed tests/test_prices.py::test_prices_are_stored",
  ]);
});

test("an unchanged test file is not rewritten again, and its assertions still show their values", async () => {
  const tests = `import conftest

def test_sum():
    two = 2
    assert two + two == 5

def test_is_stored():
    assert "test_prices.py" not in conftest.compiled
`;
  const conftest = FILES["tests/test_prices.py"].split("from till")[0];
  const files = { ...TILL, "tests/conftest.py": conftest, "tests/test_prices.py": tests };
  // Projects with the same manifests share one set-up, which would have another's tests.
  await using project = await tempProject({ ...files, "requirements.txt": "# Rewritten\n" });

  expect((await project.suite()).tests).toMatchObject([
    { outcome: "failed", message: expect.stringContaining("assert (2 + 2) == 5") },
    { outcome: "passed" },
  ]);
  const edited = await project.suite({ "tests/test_prices.py": tests.replace("5", "4") });
  expect(edited.tests.map(({ outcome }) => outcome)).toEqual(["passed", "failed"]);
});

test("tracing compiles the project's files, and no dependency's", async () => {
  const tests = "import pygments.formatters.html\nimport till.prices\n\ndef test_loads():\n    pass\n";
  await using project = await tempProject({ ...TILL, "tests/test_prices.py": tests });

  const { traces } = await project.suite({}, undefined, { trace: true });

  expect(
    Object.keys(traces[0].files)
      .filter((path) => !path.startsWith("tests/"))
      .sort(),
  ).toEqual(["till/__init__.py", "till/prices.py"]);
});
