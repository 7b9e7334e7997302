import fc from "fast-check";
import { expect, test } from "vitest";
import { differenceIn } from "../../src/proof/selection/difference.js";
import { importGraphOf } from "../../src/proof/selection/import-graph.js";
import { includedIn, likeliestScope, shardsOf } from "../../src/proof/selection/scopes.js";
import { shardsAgree } from "../../src/proof/shards.js";
import { progressLine } from "../../src/proof/suite-progress.js";
import { isOverdue } from "../../src/proof/time-limit.js";

const PYTHON =
  'import os\nLIMIT = 1\n\n\nclass A:\n    @tag(1)\n    def f(self, n=1):\n        """Doc."""\n        if n:\n            n += 1\n        return n\n';
const SCRIPT =
  "import a from 'a';\nconst limit = 1;\nexport const f = (n: number) => n + 1;\nexport function g() {\n  return 2;\n}\n";

test.for([
  [
    "a.py",
    PYTHON,
    "n += 1",
    "n += 2",
    { kind: "functions", functions: [{ start_line: 7, end_line: 11 }], changesHeads: false },
  ],
  [
    "a.py",
    PYTHON,
    "        return n",
    "            return n",
    { kind: "functions", functions: [{ start_line: 7, end_line: 11 }], changesHeads: false },
  ],
  ["a.py", PYTHON, "n += 1", "n += 1  # More.", { kind: "functions", functions: [], changesHeads: false }],
  [
    "a.py",
    PYTHON,
    "class A",
    "def helper():\n    pass\n\n\nclass A",
    { kind: "functions", functions: [], changesHeads: false },
  ],
  ["a.py", PYTHON, "class A", "def os():\n    pass\n\n\nclass A", { kind: "declarations" }],
  ["a.py", PYTHON, "return n\n", "return n\n    def __eq__(self, other): pass\n", { kind: "declarations" }],
  ["a.py", PYTHON, "Doc.", "Help.", { kind: "declarations" }],
  ["a.py", PYTHON, "n=1", "n=2", { kind: "declarations" }],
  [
    "a.py",
    "def f(n=1):\n    pass\n",
    "n=1",
    "n=2",
    { kind: "functions", functions: [{ start_line: 1, end_line: 2 }], changesHeads: true },
  ],
  ["a.py", PYTHON, "import os", "import sys", { kind: "declarations" }],
  ["a.py", PYTHON, "tag(1)", "tag(2)", { kind: "import-time" }],
  ["a.py", PYTHON, "LIMIT = 1", "LIMIT = 2", { kind: "import-time" }],
  ["a.py", PYTHON, "if n:", "if (n", undefined],
  ["a.ts", SCRIPT, "n + 1", "n + 2", { kind: "declarations" }],
  [
    "a.ts",
    SCRIPT,
    "export function",
    "const b = require('b');\nconst h = () => 1;\nexport function",
    { kind: "declarations" },
  ],
  ["a.ts", SCRIPT, "limit = 1", "limit = 2", { kind: "import-time" }],
])("%s: change %#", async ([path, text, from, to, expected]) => {
  expect(await differenceIn(path, text, text.replace(from, to))).toEqual(
    expected && { functions: expect.any(Array), ...expected },
  );
});

async function importers(texts, path) {
  const files = { paths: Object.keys(texts), has: (each) => each in texts, text: async (each) => texts[each] };
  const found = (await importGraphOf(files, new Map())).importersOf(path, !path.endsWith(".md"));
  return [...found.keys()].filter((each) => each !== path).sort();
}

test.for([
  "import shop.money",
  "import os, shop.money as m",
  "from shop import (\n    other,  # (first)\n    money,\n)",
  "from shop \\\r\n    import money",
  "def f():\n    from shop.money import *",
  "from ..shop import money",
  'patch("shop.money.rate")',
  "import_module(name)",
  "import subprocess",
])("Python code that may load a module: %j", async (text) => {
  const texts = { "src/shop/money.py": "", "src/tests/a.py": text, "src/tests/b.py": "import shop.other" };
  expect(await importers(texts, "src/shop/money.py")).toEqual(["src/tests/a.py"]);
});

test.for([
  'import { a } from "../src/money/index.js";',
  "const a = require('../src/money');",
  'await import(\n  "../src/money/index.ts"\n);',
  'import a from "@/money";',
  'import a from "shop";',
  '/**\n * One.\n */ import a from "shop";\n/**\n * Two.\n */',
  'import a from "../dist/bundle.js";',
  'require("..");',
  "require(name);",
  'new Worker(new URL("../src/money/index.ts", import.meta.url));',
])("JavaScript that may load a module: %j", async (text) => {
  const texts = {
    "package.json": '{"name": "shop", "devDependencies": {"vitest": "4"}}',
    "src/money/index.ts": "",
    "src/other.ts": "",
    "test/a.ts": text,
    "test/b.ts": 'import "vitest/config"; import "node:os"; import "../src/other.js";',
    "test/c.ts": '/**\r\n * @example\r\n * import a from "shop";\r\n */\r\n',
  };
  expect(await importers(texts, "src/money/index.ts")).toEqual(["test/a.ts"]);
});

test("a Go file reaches its package and those that import it, and a document only the code that names one", async () => {
  const texts = {
    "go.mod": "module example.com/shop\n",
    "money/a.go": "",
    "money/a_test.go": "",
    "bill/b.go": 'import (\n  m "example.com/shop/money"\n)',
    "bill/b_test.go": '// See README.md\nget("https://example.com/docs/a.md")',
    "help/d.go": "//go:embed README.md\n",
    "other/c_test.go": 'os.ReadFile("../README.md")',
  };
  expect(await importers(texts, "money/a.go")).toEqual(["bill/b.go", "bill/b_test.go", "money/a_test.go"]);
  expect(await importers(texts, "README.md")).toEqual(["help/d.go", "other/c_test.go"]);
});

function baseOf(rows) {
  const tests = rows.map(([file], index) => ({ id: `t${file}::${index}`, file: `t${file}`, outcome: "passed" }));
  const times = rows.map(([, ms], index) => [tests[index].id, ms]);
  const duration_ms = rows.reduce((sum, [, ms]) => sum + ms, 0);
  const suite = { tests, load_errors: [], unfinished: [], complete: true, exit_code: 0, endings: [{}], duration_ms };
  const reached = tests.filter((_, index) => rows[index][2] === 0);
  return {
    known: { suite, traces: [{ tests: times, is_divisible: true }] },
    reach: { files: new Map(), tests: new Map(reached.map(({ id }) => [id, 1])) },
  };
}

test("shards hold every test, each reached one in all of them and any other in exactly one", () => {
  const row = fc.tuple(fc.nat(9), fc.integer({ min: 1, max: 3000 }), fc.nat(5));
  let divided = 0;
  const holds = fc.property(
    fc.array(row, { minLength: 8, maxLength: 40 }),
    fc.integer({ min: 2, max: 4 }),
    (rows, cores) => {
      const { known, reach } = baseOf(rows);
      const shards = shardsOf(reach, known, cores).map(includedIn);
      divided += shards.length > 1;
      for (const each of shards.length > 0 ? known.suite.tests : [])
        expect(shards.filter((has) => has(each))).toHaveLength(reach.tests.has(each.id) ? shards.length : 1);
      const likeliest = likeliestScope(reach, known);
      expect(
        likeliest ? known.suite.tests.filter(includedIn(likeliest)).filter(({ id }) => !reach.tests.has(id)) : [],
      ).toEqual([]);
    },
  );
  fc.assert(holds, { seed: 16 });
  expect(divided).toBeGreaterThan(50);
});

test("shards are trusted only if they agree with each other and with the baseline", () => {
  const { known, reach } = baseOf([
    [0, 1, 0],
    [1, 9000, 1],
    [2, 9000, 1],
  ]);
  const scopes = shardsOf(reach, known, 2);
  const agree = (...failing) =>
    shardsAgree(
      known.suite,
      scopes,
      scopes.map((scope, shard) => ({
        ...known.suite,
        exit_code: 1,
        tests: known.suite.tests
          .filter(includedIn(scope))
          .map((each) => (failing[shard] === each.file ? { ...each, outcome: "failed" } : each)),
      })),
    );
  expect([agree(), agree("t0", "t0"), agree("t0"), agree("t1")]).toEqual([true, true, false, false]);
});

test.for([
  [{ elapsedMs: 7_000_000, quietMs: 800_000 }, false],
  [{ elapsedMs: 901_000, quietMs: 901_000 }, true],
  [{ elapsedMs: 3_000_000, quietMs: 1000, baselineMs: 1_000_000 }, false],
  [{ elapsedMs: 5_001_000, quietMs: 1000, baselineMs: 1_000_000 }, true],
  [{ elapsedMs: 61_000, quietMs: 61_000, baselineMs: 1000, isInKnownTest: true }, true],
  [{ elapsedMs: 300_000, quietMs: 300_000, baselineMs: 1000, isInKnownTest: false }, false],
])("the limit follows the baseline and the progress: %j", ([timing, expected]) => {
  expect(isOverdue(timing)).toBe(expected);
});

test("progress tells the tests done and the time left", () => {
  expect(
    [{ done: 10, total: 40 }, { done: 1, total: 40 }, { done: 3 }].map((each) => progressLine(each, 5000)),
  ).toEqual(["10 of 40 tests done, about 15 s left", "1 of 40 tests done, about 3 min left", "3 tests done"]);
});
