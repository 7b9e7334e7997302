import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.js";
import { usesChance } from "../../src/proof/code/chance.js";
import { removedRequirements } from "../../src/proof/code/removed-requirements.js";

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

test.each([
  ["a.py", "time.perf_counter()", true],
  ["a.py", "from time import monotonic_ns\nmonotonic_ns()", true],
  ["a.py", "datetime.now()", true],
  ["a.py", "runtime(2)", false],
  ["a.ts", "performance.now()", true],
  ["a.js", "new Date()", true],
  ["a.js", "new Date(2020, 1, 1)", false],
  ["a.go", "time.Since(start)", true],
  ["a.go", "time.Second", false],
  ["a.rs", "Instant::now()", true],
  ["a.md", "a random word", false],
])("whether %s depends on chance or time: %j", async (path, text, depends) => {
  expect(await usesChance(path, text)).toBe(depends);
});

test("chance in another test of the file does not count, and chance in a helper does", async () => {
  const text = "def test_a():\n    assert 1\n\n\ndef test_b():\n    assert random.random() < 2\n";
  const uses = (name, more = "") => usesChance("a.py", text + more, [{ id: `a.py::${name}`, file: "a.py" }]);
  const helper = "\n\ndef pick():\n    return random.choice([1])\n";
  expect([await uses("test_a"), await uses("test_b"), await uses("test_a", helper), await uses("test_made")]).toEqual([
    false,
    true,
    true,
    true,
  ]);
});

test("no file that reads code names a language or a tool", () => {
  const folders = ["code", "signs"].flatMap((folder) =>
    readdirSync(packagePath(`src/proof/${folder}`), { recursive: true }).map((file) => `${folder}/${file}`),
  );
  const named =
    /python|javascript|typescript|golang|\b(rust|java|pytest|jest|vitest|cargo|conftest)\b|\.(py|rs|go)\b|\w_(statement|expression)\b/i;
  const files = [...folders, "inspection.ts", "deep/reverts.ts"].filter((file) => file.endsWith(".ts"));
  expect(files.filter((file) => named.test(readFileSync(packagePath(`src/proof/${file}`), "utf8")))).toEqual([]);
});
