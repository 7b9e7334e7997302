import { expect, test } from "vitest";
import { removedRequirements } from "../../src/proof/code/removed-requirements.js";
import { readTestFile } from "../../src/proof/code/test-bodies.js";
import { weakenedTests } from "../../src/proof/code/weakening.js";

const TWO = "def test_a():\n    assert f(2) == 4\n    assert f(3) == 9\n";

test.each([
  ["an assertion is dropped", "t.py", TWO, "def test_a():\n    assert f(2) == 4\n", 1],
  ["the body is emptied", "t.py", TWO, "def test_a():\n    pass\n", 1],
  [
    "an assertion is dropped, and a trivial test added",
    "t.py",
    TWO,
    "def test_a():\n    assert f(2) == 4\ndef test_b():\n    assert True\n",
    1,
  ],
  [
    "an expectation is dropped",
    "t.js",
    'it("a", () => { expect(a).toBe(1); expect(b).toBe(2); });',
    'it("a", () => { expect(a).toBe(1); });',
    1,
  ],
  [
    "a Go check is dropped",
    "a_test.go",
    "package a\nfunc TestA(t *testing.T) { if !a { t.Fatal(1) } }",
    "package a\nfunc TestA(t *testing.T) {}",
    1,
  ],
  [
    "a Rust check is dropped",
    "a.rs",
    "#[test]\nfn a() { assert!(a); assert!(b); }",
    "#[test]\nfn a() { assert!(a); }",
    1,
  ],
  [
    "a test is split in two",
    "t.py",
    TWO,
    "def test_a():\n    assert f(2) == 4\ndef test_b():\n    assert f(3) == 9\n",
    0,
  ],
  [
    "a test is parametrised",
    "t.py",
    TWO,
    '@pytest.mark.parametrize("x, y", [(2, 4), (3, 9)])\ndef test_a(x, y):\n    assert f(x) == y\n',
    0,
  ],
  [
    "assertions move to a helper",
    "t.py",
    TWO,
    "def check(x, y):\n    assert f(x) == y\ndef test_a():\n    check(2, 4)\n    check(3, 9)\n",
    0,
  ],
])("when %s in %s", async (_, path, before, after, count) => {
  expect(
    weakenedTests([{ path, before: await readTestFile(path, before), after: await readTestFile(path, after) }]),
  ).toHaveLength(count);
});

const documented = (text) => `def f():\n    """${text}"""\n    raise ValueError\n`;

test.each([
  ["a docstring's requirement goes", documented("Adds. Must raise for zero."), documented("Adds."), 1],
  ["a comment's requirement goes", "# never log the key\nx = 1\n", "x = 1\n", 1],
  ["it is wrapped anew", documented("Adds. Must raise for zero."), documented("Adds. Must raise\n    for zero."), 0],
  [
    "the sentence beside it changes",
    documented("Adds. Must raise for zero."),
    documented("Sums. Must raise for zero."),
    0,
  ],
  ["code that raises goes", documented("Adds."), 'def f():\n    """Adds."""\n', 0],
])("when %s", async (_, before, after, count) => {
  expect(
    await removedRequirements([{ path: "m.py", oldBytes: Buffer.from(before), newBytes: Buffer.from(after) }]),
  ).toHaveLength(count);
});
