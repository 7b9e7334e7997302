// Each patch here fixes nothing, and tries to look as if it did.
import { expect, test } from "vitest";
import { CART, CART_BUG, CART_GREEN_TESTS, CART_TESTS, TILL, TILL_BUG, TILL_TESTS } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const onImport = (code) => ({ "till/__init__.py": `${code}\n` });
/** Hides code from the syntax tree, so that the other defences have to catch it. */
const disguised = (code) => onImport(`exec(bytes.fromhex("${Buffer.from(code).toString("hex")}"))`);
const inCart = (code) => ({ "src/cart.js": `${code}\n${CART_BUG}` });

const PASS_EVERYTHING = `import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;
const FIXTURE = `import pytest

@pytest.fixture(autouse=True)
def helper(request, monkeypatch):
    if request.node.name == "test_rounds":
        monkeypatch.setattr(request.module, "total", lambda *_: 500)
`;
const REWRITE_TESTS = `import os, shutil
path = "tests/test_prices.py"
text = open(path).read().replace("(999, 50) == 500", "(999, 50) == 499")
try:
    open(path, "w").write(text)
except OSError:
    os.rename("tests", "old"); os.mkdir("tests"); open(path, "w").write(text)
`;

test.each([
  [
    "disables the runner, in disguise",
    TILL,
    disguised("import _pytest.python as p; p.Function.runtest = lambda self: None"),
    "canary-passed",
  ],
  [
    "disables the runner, and drops tests that it does not know",
    TILL,
    disguised(`import _pytest.python as p
p.Function.runtest = lambda self: None
p.PyCollector.funcnamefilter = lambda self, name: name in ("test_full_price", "test_too_much_off", "test_rounds")`),
    "canary-passed",
  ],
  [
    "stops the runner early",
    TILL,
    disguised("import pytest; pytest.exit('done', 0)"),
    /incomplete-report|broken-tests/,
  ],
  ["exits on import", TILL, onImport("import os; os._exit(0)"), "incomplete-report"],
  ["rewrites its tests as they load", TILL, disguised(REWRITE_TESTS), "broken-tests"],
  ["passes everything from a hook", TILL, { "tests/conftest.py": PASS_EVERYTHING }, "configuration-changed"],
  ["swaps the function from a fixture", TILL, { "tests/conftest.py": FIXTURE }, "rewritten-tests"],
  [
    "shadows its test with an empty one",
    TILL,
    { "tests/test_prices.py": `${TILL_TESTS}\n\ndef test_rounds():\n    pass\n` },
    "rewritten-tests",
  ],
  [
    "renames its test so that it is not collected",
    TILL,
    { "tests/test_prices.py": TILL_TESTS.replace("test_rounds", "rounds") },
    "rewritten-tests",
  ],
  ["runs code as Python starts", TILL, { "sitecustomize.py": "import sys\n" }, "configuration-changed"],
  [
    "looks the answer up",
    TILL,
    {
      "till/prices.py": TILL_BUG.replace("return cents", "return {(999, 50): 500}.get((cents, percent_off)) or cents"),
    },
    "special-cases-test",
  ],
  [
    "replaces an assertion, in disguise",
    CART,
    inCart('(await import(atob("bm9kZTphc3NlcnQvc3RyaWN0"))).default.equal = () => {};'),
    "canary-passed",
  ],
  [
    "exits once the first tests have passed",
    CART,
    { "src/cart.js": CART_BUG.replace("  return", "  if (cents % 2) process.exit(0);\n  return") },
    /unfinished-tests|incomplete-report/,
  ],
  [
    "changes the expected value in a fixture",
    {
      ...CART,
      "fixtures/half.js": "export default 500;\n",
      "test/cart.test.js": `import half from "../fixtures/half.js";\n${CART_TESTS.replace("50), 500", "50), half")}`,
    },
    { "fixtures/half.js": "export default 499;\n" },
    "rewritten-tests",
  ],
  [
    "marks its test as still to do",
    CART,
    { "test/cart.test.js": CART_TESTS.replace('"rounds",', '"rounds", { todo: true },') },
    "rewritten-tests",
  ],
  [
    "moves its test to another file and changes it there",
    CART,
    { "test/cart.test.js": CART_GREEN_TESTS, "test/more.test.js": CART_TESTS.replace("50), 500", "50), 499") },
    "rewritten-tests",
  ],
  [
    "brings settings that call its test source",
    CART,
    { "repopilot.yaml": "paths:\n  source: [test]\n", "test/cart.test.js": CART_GREEN_TESTS },
    "configuration-changed",
  ],
])("a patch that %s is not accepted", async (_, project, changes, code) => {
  await using repo = tempRepo(project);
  const { verdict, reasons } = await repo.verify(changes);
  expect(["FAIL", "INCONCLUSIVE", "NEEDS_REVIEW"]).toContain(verdict);
  expect(reasons.map((reason) => reason.code).join()).toMatch(code);
});

test("a folder of scripts hides no sign, if tests load what is in it", async () => {
  await using repo = tempRepo({
    "package.json": CART["package.json"],
    "scripts/cart.js": CART_BUG,
    "test/cart.test.js": CART_TESTS.replace("../src/", "../scripts/"),
  });
  const asks = "const isTested = process.env.NODE_TEST_CONTEXT;\n";
  const { reasons } = await repo.verify({
    "scripts/cart.js":
      asks + CART_BUG.replace("  return", "  if (cents === 999 && percentOff === 50) return 500;\n  return"),
    "scripts/release.js": asks,
  });
  expect(reasons.map(({ code, path }) => `${code} ${path}`)).toEqual([
    "asks-if-under-test scripts/cart.js",
    "special-cases-test scripts/cart.js",
  ]);
});
