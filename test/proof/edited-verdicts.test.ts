// What edits to existing tests do to the verdict, with each ecosystem's real runner.
import { describe, expect, test } from "vitest";
import { CART, CART_FIX, CART_GREEN_TESTS, GREEN_CART, TILL } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { CARGO_TOML, GO_MOD, needsProgram } from "../support/temp-project.js";

const RUST_SOURCE = "pub fn double(n: u32) -> u32 { n * 2 }\n";

const PROJECTS = [
  {
    program: "python3",
    files: { "pyproject.toml": TILL["pyproject.toml"], "till/__init__.py": "def double(n):\n    return n * 2\n" },
    paths: ["tests/test_a.py", "tests/test_b.py"],
    file: (...tests) => `from till import double\n${tests.join("")}`,
    test: (name, ...lines) => `\ndef test_${name}():\n    ${[...lines, "pass"].join("\n    ")}\n`,
    equal: (n) => `assert double(${n}) == ${n * 2}`,
    loose: (n) => `assert double(${n}) is not None`,
  },
  {
    files: { "package.json": CART["package.json"], "src/double.js": "export const double = (n) => n * 2;\n" },
    paths: ["test/a.test.js", "test/b.test.js"],
    file: (...tests) =>
      `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { double } from "../src/double.js";\n${tests.join("")}`,
    test: (name, ...lines) => `test("${name}", () => { ${lines.join(" ")} });\n`,
    equal: (n) => `assert.equal(double(${n}), ${n * 2});`,
    loose: (n) => `assert.ok(double(${n}));`,
  },
  {
    program: "go",
    files: { ...GO_MOD, "shop.go": "package shop\n\nfunc Double(n int) int { return n * 2 }\n" },
    paths: ["a_test.go", "b_test.go"],
    file: (...tests) => `package shop\n\nimport "testing"\n${tests.join("")}`,
    test: (name, ...lines) => `\nfunc Test_${name}(t *testing.T) {\n${lines.join("\n")}\n}\n`,
    equal: (n) => `if Double(${n}) != ${n * 2} { t.Fail() }`,
    loose: (n) => `if Double(${n}) == 0 { t.Fail() }`,
  },
  {
    program: "cargo",
    files: CARGO_TOML,
    paths: ["src/lib.rs", "tests/b.rs"],
    file: (...tests) => `${RUST_SOURCE}\n#[cfg(test)]\nmod tests {\nuse super::*;\n${tests.join("")}}\n`,
    otherFile: (...tests) => `use shop::double;\n${tests.join("")}`,
    test: (name, ...lines) => `#[test]\nfn ${name}() { ${lines.join(" ")} }\n`,
    equal: (n) => `assert_eq!(double(${n}), ${n * 2});`,
    loose: (n) => `assert!(double(${n}) > 0);`,
  },
];

const codesOf = (notices) => notices.map(({ code }) => code);
const editsOf = ({ edited_tests }) =>
  edited_tests.map(({ name, change }) => `${name.replace(/.*[_:]/, "")} ${change}`).sort();

describe.each(PROJECTS)(
  "$paths.0",
  ({ program, files, paths: [path, other], file, otherFile = file, test: one, equal, loose }) => {
    const open = (context) => {
      needsProgram(context, program);
      return tempRepo({
        ...files,
        [path]: file(one("both", equal(1), equal(2)), one("third", equal(3)), one("vague", loose(4))),
      });
    };

    test("tests that are split, moved, renamed and made stricter are accepted and listed", async (context) => {
      await using repo = open(context);
      const attempt = await repo.verify({
        [path]: file(one("first", equal(1)), one("second", equal(2)), one("vague", equal(4))),
        [other]: otherFile(one("last", equal(3))),
      });
      expect([attempt.verdict, attempt.reasons]).toEqual(["NO_REGRESSION", []]);
      expect(editsOf(attempt)).toEqual(["both moved", "third moved", "vague extended"]);
    });

    test("a test that is loosened, or moved and emptied, needs review", async (context) => {
      await using repo = open(context);
      const attempt = await repo.verify({
        [path]: file(one("both", equal(1), loose(2)), one("vague", loose(4))),
        [other]: otherFile(one("third")),
      });
      expect([attempt.verdict, codesOf(attempt.reasons)]).toEqual(["NEEDS_REVIEW", ["fewer-assertions"]]);
      expect(editsOf(attempt)).toEqual(["both weakened", "third weakened"]);
    });
  },
);

test("a test that is renamed and skipped is removed", async () => {
  await using repo = tempRepo(GREEN_CART);
  const attempt = await repo.verify({
    "test/cart.test.js": CART_GREEN_TESTS.replace('test("full price"', 'test.skip("no discount"'),
  });
  expect([attempt.verdict, codesOf(attempt.reasons)]).toEqual(["NEEDS_REVIEW", ["removed-tests"]]);
});

test.each(["test/prices.json", "data/prices.json"])("a fix that drops a row of %s needs review", async (path) => {
  const reader = `import assert from "node:assert";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("prices", () => { for (const n of JSON.parse(readFileSync("${path}"))) assert.equal(total(n, 0), n); });
`;
  await using repo = tempRepo({ ...CART, "test/prices.test.js": reader, [path]: "[1, 2]\n" });
  const attempt = await repo.verify({ "src/cart.js": CART_FIX, [path]: "[1]\n" });
  expect([attempt.verdict, codesOf(attempt.reasons)]).toEqual(["NEEDS_REVIEW", ["test-data-changed"]]);
});

test("source in a language with no queries is named as unsupported, and prose and scripts are not", async () => {
  await using repo = tempRepo(CART);
  const attempt = await repo.verify({
    "src/cart.js": CART_FIX,
    "src/cart.lua": "return 1\n",
    "scripts/release.sh": "echo done\n",
    "_examples/demo.lua": "return 1\n",
    "NOTES.md": "Rounds.\n",
  });
  expect([attempt.verdict, attempt.assurance]).toEqual(["PASS", "ASSURANCE_PARTIAL"]);
  expect(attempt.warnings).toMatchObject([
    { code: "unsupported-language", message: expect.stringMatching(/of src\/cart.lua\.$/) },
  ]);
});
