import { expect, test } from "vitest";
import { mutantsOf } from "../../../src/proof/deep/mutants.js";
import { languageOf, withSyntax } from "../../../src/syntax/parse.js";
import { GREEN_CART, GREEN_TILL } from "../../support/projects.js";
import { tempRepo } from "../../support/repo.js";

const SAMPLES = {
  "a.py": [
    'def f(a: Literal[1], b):\n    """1 < 2"""\n    logger.info(a + 1)\n    if a is not None and b:\n        save("x" + b)\n    if b:\n        return True\n',
    [
      "a is not None and b → a is not None or b",
      "a is not None → a is None",
      'save("x" + b) → ',
      "b → not (b)",
      "return True → return False",
    ],
  ],
  "a.ts": [
    "type A = 1 | true;\nfunction f(a: 2) {\n  console.log(a + 1);\n  if (ok(a)) total += a;\n  return a ?? 0;\n}\n",
    ["total += a → total -= a", "ok(a) → !(ok(a))", "total += a; → ", "a ?? 0 → a && 0", "a ?? 0 → a ?? 1"],
  ],
  "a.go": [
    "package a\nfunc f(a int) bool {\n\tlog.Printf(a + 1)\n\ta++\n\tsave(a)\n\treturn a < b\n}\n",
    ["a++ → a--", "save(a) → ", "a < b → a <= b"],
  ],
  "a.rs": [
    'fn f(a: Vec<u8>) -> bool {\n    debug!("{}", true);\n    if let Some(b) = a { save(b); }\n    a >= b\n}\n#[cfg(test)]\nmod tests {\n    fn g() -> bool { 1 < 2 }\n}\n',
    ["save(b); → ", "a >= b → a > b"],
  ],
  "A.java": [
    "class A {\n  @Size(max = 3)\n  boolean f(List<A> a) {\n    LOGGER.debug(a + 1);\n    return a == b || false;\n  }\n}\n",
    ["a == b || false → a == b && false", "a == b → a != b", "a == b || false → a == b || true"],
  ],
};

test.each(Object.entries(SAMPLES))(
  "%s has mutants that parse, and none in logging, types or tests",
  async (path, [text, wanted]) => {
    for (const source of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
      const mutants = await mutantsOf(path, source, [1, 2, 3, 4, 5, 6, 7, 8, 9]);
      expect(mutants.map(({ original, replacement }) => `${original} → ${replacement}`)).toEqual(wanted);
      for (const { content } of mutants) {
        expect(String(content())).not.toBe(source);
        expect(await withSyntax(languageOf(path), String(content()), (root) => root.hasError)).toBe(false);
      }
    }
  },
);

test("only the given lines are mutated, three times each at most", async () => {
  const mutants = await mutantsOf("a.js", "é = a < b;\nc = a < b && b < c && c < 4;\n", [2]);
  expect(mutants.map(({ line, rank }) => [line, rank])).toEqual([
    [2, 0],
    [2, 1],
    [2, 2],
  ]);
  expect(String(mutants[0].content())).toBe("é = a < b;\nc = a < b && b < c || c < 4;\n");
});

test("--deep lists the mutants that no test notices, and counts the others", async () => {
  await using repo = tempRepo(GREEN_CART);
  const patched = repo.read("src/cart.js").replace("percentOff > 100", "percentOff >= 101");
  const changes = { "src/cart.js": patched.replace("throw", "if (cents > 0) throw") };
  const attempt = await repo.verify(changes, { proof: { deep_seconds: 200 } });
  expect(attempt).toMatchObject({
    verdict: "NO_REGRESSION",
    surviving_mutants: [{ path: "src/cart.js", line: 2, original: "cents > 0", replacement: "cents >= 0" }],
    mutants: { total: 3, tried: 3 },
  });
});

test("what the nearest tests of a long suite miss, the others are still asked about", async () => {
  const testOf = (body) => `import time\nfrom till.fees import fee\n\n\ndef test_fee():\n    ${body}\n`;
  await using repo = tempRepo({
    ...GREEN_TILL,
    "till/fees.py": "def fee(cents):\n    return 2 if cents else 0\n",
    "tests/test_fees.py": testOf("assert fee(0) == 0"),
    "tests/test_orders.py": testOf("time.sleep(2.5)\n    assert fee(500) == 2"),
  });
  // What runs on import reaches every test.
  const changes = {
    "till/fees.py": "print()\n\n\ndef fee(cents):\n    if cents > 0:\n        return 2\n    return 0\n",
  };
  const attempt = await repo.verify(changes, { proof: { deep_seconds: 200 } });
  expect(attempt).toMatchObject({ unrun: [], mutants: { total: 5, tried: 5 } });
  expect(attempt.surviving_mutants.map(({ original, replacement }) => [original, replacement])).toEqual([
    ["print()", ""],
    ["cents > 0", "cents > 1"],
  ]);
});

const FEES = "def fee(cents):\n    return 2 if cents > 100 else 0\n\n\ndef name():\n    return 'till'\n";
const LONG_SUITE = {
  ...GREEN_TILL,
  "till/fees.py": FEES,
  "tests/test_fees.py": "from till.fees import *\n\n\ndef test_fee():\n    assert fee(0) == 0\n",
};

test("a test that fails only without the tests before it is not taken to notice an edit", async () => {
  await using repo = tempRepo({
    ...LONG_SUITE,
    "tests/test_orders.py": `import time
from till.fees import fee

opened = []


def test_open():
    time.sleep(2.5)
    opened.append(1)


def test_order():
    assert opened and fee(500) == 2


def test_known_fault():
    assert fee(1) == 1
`,
  });
  const changes = { "till/fees.py": `print()\n${FEES.replace("cents > 100", "cents >= 101")}` };
  const attempt = await repo.verify(changes, { proof: { deep_seconds: 200 } });
  expect(attempt.mutants).toEqual({ total: 4, tried: 4 });
  expect(attempt.surviving_mutants.map(({ replacement }) => replacement)).toEqual(["", "cents > 101", "cents >= 102"]);
});
