import { expect, test } from "vitest";
import { furtherExtras } from "../../src/ecosystems/python/managers/requirements.js";
import { filesOf } from "../support/files.js";
import { GREEN_TILL } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const PYPROJECT = `${GREEN_TILL["pyproject.toml"]}description = "x"
[project.optional-dependencies]
test = []
legacy = ["six"]
broken = ["six<0"]
[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"
`;
const TOX =
  "[testenv]\nextras =\n    test, docs\n    old,{a,b}: broken # No such version.\n    !new: legacy\n    {env:MORE}\n";

test.each([
  [{ "tox.ini": TOX }, ["broken", "legacy"]],
  [{ "tox.ini": TOX.replaceAll("\n", "\r\n") }, ["broken", "legacy"]],
  [{ "pyproject.toml": `${PYPROJECT}[tool.tox.env_run_base]\nextras = ["test", "legacy"]\n` }, ["legacy"]],
  [{ "tox.ini": TOX, "pyproject.toml": "" }, []],
  [{ "pyproject.toml": PYPROJECT.replace("legacy", "default") }, ["default"]],
  [{}, []],
])("the default extra, and those that tox adds for tests, are found: %#", async (files, names) => {
  const found = await furtherExtras(filesOf({ "pyproject.toml": PYPROJECT, ...files }));
  expect(found).toEqual(names.map((name) => ["-e", `.[${name}]`]));
});

test("a test that needs such an extra runs, although another extra cannot be installed", async () => {
  await using repo = tempRepo({
    ...GREEN_TILL,
    "pyproject.toml": PYPROJECT,
    "tox.ini": TOX,
    "till/old.py": "YEAR = 1\n",
    "tests/test_old.py":
      'import pytest\nfrom till.old import YEAR\n\n\ndef test_old():\n    pytest.importorskip("six")\n    assert YEAR == 1\n',
  });
  expect((await repo.verify({ "till/old.py": "YEAR = 2\n" })).tests.broken).toEqual(["tests/test_old.py::test_old"]);
});
