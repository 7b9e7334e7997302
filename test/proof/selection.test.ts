import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { warmBaseline } from "../../src/app/proofs/warm.js";
import { applyRun } from "../../src/app/runs/drive.js";
import { getEvidence } from "../../src/app/runs/runs.js";
import { CART, CART_FIX, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { VITEST_PACKAGE } from "../support/temp-project.js";

const AFFECTED = { proof: { affected: true } };
const PRICES = `import functools

RATE = 2
_known = {}


def double(n):
    return n * RATE


def half(n):
    return n // 2


def base():
    return 10


@functools.lru_cache(None)
def cached():
    return base()


def load():
    return 7


def remembered():
    if "n" not in _known:
        _known["n"] = load()
    return _known["n"]


def connect():
    return "open"


def shout():
    return "A"
`;
const SHOP = {
  "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
  "README.md": "Shop\n",
  "shop/__init__.py": "",
  "shop/prices.py": PRICES,
  "shop/names.py": 'def title():\n    """Its name."""\n    return "Shop"\n',
  "tests/test_help.py": 'from shop import names\n\n\ndef test_help():\n    assert names.title.__doc__ == "Its name."\n',
  "shop/motto.txt": "Cheap",
  "shop/timing.py": "ROUNDS = 1\n",
  "tests/test_names.py": 'from shop.names import title\n\n\ndef test_title():\n    assert title() == "Shop"\n',
  "tests/test_prices.py": `import subprocess
import sys

import pytest

from shop.prices import cached, connect, double, half, remembered


@pytest.fixture(scope="module")
def link():
    return connect()


def test_fills_caches(link):
    assert cached() and remembered() and link


def test_double():
    assert double(2) == 4


def test_half():
    assert half(4) == 2


def test_cached():
    assert cached() == 10


def test_remembered():
    assert remembered() == 7


def test_link(link):
    assert link == "open"


def test_motto():
    assert open("shop/motto.txt").read() == "Cheap"


def test_process():
    assert subprocess.check_output([sys.executable, "-c", "from shop.prices import *; print(shout())"]) == b"A\\n"
`,
};
const prices = (from, to) => ({ "shop/prices.py": PRICES.replace(from, to) });
const names = (ids) => ids.map((id) => id.split("::").at(-1));

async function warm(repo) {
  await using app = await repo.app();
  await warmBaseline(app, { commit: repo.git("rev-parse", "HEAD") });
}

async function suitesOf(repo, { run_id }) {
  await using app = await repo.app();
  return (await getEvidence(app, run_id)).suites;
}

test("with a map, --affected runs the tests that run a changed function, and still catches each indirect break", async () => {
  await using repo = tempRepo(SHOP);
  await warm(repo);
  const kept = await repo.verify({ ...prices("n // 2", "n >> 1"), "README.md": "A shop\n" }, AFFECTED);
  expect(kept).toMatchObject({
    verdict: "NO_REGRESSION",
    assurance: "ASSURANCE_PARTIAL",
    not_run: [{ what: "7 of 10 tests" }],
  });
  const { tests } = (await suitesOf(repo, kept)).frozen;
  expect(names(tests.map(({ id }) => id))).toEqual(expect.arrayContaining(["test_half", "test_process"]));
  const unloaded = await repo.verify({ "shop/timing.py": "ROUNDS = 2\n" }, AFFECTED);
  expect(names((await suitesOf(repo, unloaded)).frozen.tests.map(({ id }) => id))).toEqual(["test_process"]);

  for (const [change, broken, isPartial] of [
    [prices('"open"', '"shut"'), "test_link", true],
    [prices('"A"', '"B"'), "test_process", true],
    [{ "shop/names.py": SHOP["shop/names.py"].replace("Its", "A") }, "test_help", true],
    [prices("return 10", "return 11"), "test_cached", false],
    [prices("return 7", "return 8"), "test_remembered", false],
    [prices("RATE = 2", "RATE = 3"), "test_double", false],
    [{ "shop/motto.txt": "Dear" }, "test_motto", false],
  ]) {
    const { verdict, tests, not_run } = await repo.verify(change, AFFECTED);
    expect([verdict, names(tests.broken), not_run.length > 0]).toEqual(["FAIL", [broken], isPartial]);
  }
}, 240_000);

const TWO_MODULES = {
  ...CART,
  "src/tax.js": "export function tax(cents) {\n  return cents / 10;\n}\n",
  "src/bill.js": 'import { tax } from "./tax.js";\nexport const bill = (cents) => cents + tax(cents);\n',
  "test/bill.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { bill } from "../src/bill.js";
test("bill", () => assert.equal(bill(100), 110));
`,
};

test("with no baseline, --affected follows imports and runs only those files on the base", async () => {
  await using repo = tempRepo(TWO_MODULES);
  const broken = await repo.verify({ "src/tax.js": TWO_MODULES["src/tax.js"].replace("10", "5") }, AFFECTED);
  expect([broken.verdict, broken.tests.broken]).toEqual(["FAIL", ["test/bill.test.js::bill"]]);

  const fixed = await repo.verify({ "src/cart.js": CART_FIX }, AFFECTED);
  expect(fixed).toMatchObject({ verdict: "PASS", not_run: [{ what: "the tests in 1 of 2 test files" }] });
  expect((await suitesOf(repo, fixed)).baseline.tests).toHaveLength(3);
  expect((await repo.verify({ "src/cart.js": CART_FIX }, AFFECTED)).evidence_sha256).toBe(fixed.evidence_sha256);
  expect((await repo.verify({ "src/cart.js": CART_FIX })).not_run).toEqual([]);

  const unplaced = await repo.verify({ "src/cart.js": CART_FIX, "src/extra.js": "export const n = 1;\n" }, AFFECTED);
  expect([unplaced.verdict, unplaced.not_run]).toEqual(["PASS", []]);
});

test("the settings of a package with no tests widen nothing, and no dependency's file is a test", async () => {
  const testOf = (name) => `import { test } from "vitest";\nimport "./${name}.js";\ntest("loads", () => {});\n`;
  const loader = "export default { load: (name) => import(name) };\n";
  const files = {
    ...VITEST_PACKAGE,
    "vitest.config.js": 'export default { test: { include: ["*.test.js", "**/*-warnings.*"], exclude: ["docs"] } };\n',
    "benchmarks/package.json": "{}",
    "benchmarks/vitest.config.js": loader,
    ...{ "a.js": "", "a.test.js": testOf("a"), "b.js": "", "b.test.js": testOf("b") },
  };
  await using repo = tempRepo(files);
  await warm(repo);
  const { not_run } = await repo.verify({ "a.js": "export function a() {}\n" }, AFFECTED);
  expect(not_run).toMatchObject([{ what: "1 of 2 tests" }]);
});

test("apply rests on a whole proof, even after --affected", async () => {
  const reader = `import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
test("floor", () => assert.match(readFileSync(["src/cart", "js"].join("."), "utf8"), /floor/));
`;
  await using repo = tempRepo({ ...CART, "test/text.test.js": reader });
  const { verdict, run_id } = await repo.verify({ "src/cart.js": CART_FIX }, AFFECTED);
  expect(verdict).toBe("PASS");
  await using app = await repo.app();
  await expect(applyRun(app, run_id)).rejects.toMatchObject({ code: "no-longer-proven" });
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("--fail-fast ends at a confirmed break, and otherwise gives the whole proof", async () => {
  await using repo = tempRepo(TWO_MODULES);
  const request = { proof: { fail_fast: true } };
  const broken = await repo.verify({ "src/cart.js": CART_WRONG }, request);
  expect([broken.verdict, broken.not_run[0].why]).toEqual(["FAIL", expect.stringContaining("--fail-fast")]);
  expect(await repo.verify({ "src/cart.js": CART_FIX }, request)).toMatchObject({
    verdict: "PASS",
    assurance: "ASSURANCE_FULL",
    tests: { passed_count: 4 },
  });
});

test("the same trees are judged once, and a proven tree's suite is the baseline of its commit", async () => {
  await using repo = tempRepo(CART);
  const fix = { "src/cart.js": CART_FIX };
  const first = await repo.verify(fix);
  expect((await repo.verify(fix)).evidence_sha256).toBe(first.evidence_sha256);
  expect((await repo.verify(fix, AFFECTED)).evidence_sha256).toBe(first.evidence_sha256);
  expect((await repo.verify(fix, { proof: { expect_fix: ["full price"] } })).verdict).toBe("FAIL");
  const fresh = await repo.verify(fix, { proof: { fresh: true } });
  expect(fresh.evidence_sha256).not.toBe(first.evidence_sha256);

  repo.commit(fix);
  const next = await repo.verify({ "src/cart.js": CART_WRONG });
  expect(next.verdict).toBe("FAIL");
  expect((await suitesOf(repo, next)).baseline.log).toBe((await suitesOf(repo, fresh)).frozen.log);
});

test("a test that hangs only with the patch is named", async () => {
  await using repo = tempRepo(SHOP);
  const endless = prices("return n // 2", "while n:\n        __import__('time').sleep(1)");
  const attempt = await repo.verify(endless, { proof: { test_timeout_seconds: 10 } });
  expect(attempt.reasons).toMatchObject([
    {
      code: "time-limit",
      message:
        "The frozen suite reached its time limit in tests/test_prices.py::test_half. It hangs only with the patch.",
    },
  ]);
});

test("a rewritten test shows its diff and its old failure, even beside a FAIL", async () => {
  await using repo = tempRepo(CART);
  const tests = CART["test/cart.test.js"].replace("0), 500)", "0), 501)");
  const source = CART_WRONG.replace("/ 100)", "/ 100) + (percentOff ? 0 : 1)");
  const { verdict, reasons, warnings } = await repo.verify({ "src/cart.js": source, "test/cart.test.js": tests });
  expect([verdict, reasons.map(({ code }) => code)]).toEqual(["FAIL", ["broken-tests"]]);
  expect(warnings[0].message).toMatch(
    /501 !== 500.*\n- test\("full price".* 500\)\)\n\+ test\("full price".* 501\)\)$/s,
  );
});

test.skipIf(availableParallelism() < 2)(
  "a serial suite runs in shards, and a test that the patch disturbs from afar still fails",
  async () => {
    const slow = "import os, time\n\n\ndef test_slow():\n    time.sleep(3)\n";
    const source = 'import os\n\n\ndef title():\n    return "Shop"\n';
    await using repo = tempRepo({
      "shop/names.py": source,
      "tests/test_names.py": SHOP["tests/test_names.py"],
      "tests/test_y.py": `${slow}\n\ndef test_y():\n    assert "MODE" not in os.environ\n`,
      "tests/test_z.py": slow,
    });
    await warm(repo);
    const kept = await repo.verify({ "shop/names.py": source.replace('"Shop"', '"Sh" + "op"') });
    expect(kept).toMatchObject({ verdict: "NO_REGRESSION", assurance: "ASSURANCE_FULL", tests: { passed_count: 4 } });
    expect((await suitesOf(repo, kept)).frozen.shards).toBeGreaterThan(1);
    const leaky = await repo.verify({
      "shop/names.py": source.replace("return", 'os.environ.update(MODE="1")\n    return'),
    });
    expect([leaky.verdict, leaky.tests.broken]).toEqual(["FAIL", ["tests/test_y.py::test_y"]]);
  },
  240_000,
);
