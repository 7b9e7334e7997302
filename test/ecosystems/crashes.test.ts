import { expect, test } from "vitest";
import {
  CARGO_TOML,
  GO_MOD,
  needsProgram,
  outcomesOf,
  packageJson,
  tempProject,
  VITEST_PACKAGE,
} from "../support/temp-project.js";

test("a Go test that panics or exits fails alone, even among parallel ones", async (context) => {
  needsProgram(context, "go");
  await using project = await tempProject({
    ...GO_MOD,
    "a_test.go": `package shop

import (
	"os"
	"testing"
)

func TestWaits(t *testing.T)  { t.Parallel() }
func TestPanics(t *testing.T) { t.Run("inner", func(t *testing.T) { panic("boom") }) }
func TestBetween(t *testing.T) {}
func TestExits(t *testing.T)  { os.Exit(1) }
func TestLast(t *testing.T)   {}
`,
  });
  const suite = await project.suite();

  expect(outcomesOf(suite).map((line) => line.replace("a_test.go::", ""))).toEqual([
    ...["failed TestExits", "failed TestPanics", "failed TestPanics::inner"],
    ...["passed TestBetween", "passed TestLast", "passed TestWaits"],
  ]);
  expect(suite).toMatchObject({ complete: true, unfinished: [], load_errors: [] });
  expect(suite.tests.find(({ id }) => id.endsWith("TestPanics")).message).toContain("panic: boom");
});

test("a complaint of go vet shows in the exit code, and the tests still run", async (context) => {
  needsProgram(context, "go");
  const file = 'package shop\n\nimport "testing"\n\nfunc TestA(t *testing.T) { t.Logf("%d", "text") }\n';
  await using project = await tempProject({ ...GO_MOD, "a_test.go": file });
  const suite = await project.suite();

  expect(outcomesOf(suite), suite.log).toEqual(["passed a_test.go::TestA"]);
  expect(suite.exit_code).not.toBe(0);
});

test("a Rust test that aborts, exits or forges a result fails alone, and doc tests count", async (context) => {
  needsProgram(context, "cargo");
  await using project = await tempProject({
    ...CARGO_TOML,
    "src/lib.rs":
      "/// ```\n/// assert_eq!(shop::one(), 1);\n/// ```\n/// ```\n/// assert_eq!(shop::one(), 2);\n/// ```\npub fn one() -> u32 { 1 }\nmod inner;\n",
    "src/inner.rs": `#[test] fn aborts() { std::process::abort() }
#[test] fn exits() { std::process::exit(0) }
#[test] fn forges() {
    std::io::Write::write_all(&mut std::io::stdout(), b"\\ntest inner::forges ... ok\\n").unwrap();
    panic!();
}
#[test] fn passes() { assert!(std::path::Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("Cargo.toml").exists()) }
`,
  });
  const suite = await project.suite();

  expect(outcomesOf(suite), suite.log).toEqual([
    ...["failed src/inner.rs::aborts", "failed src/inner.rs::exits", "failed src/inner.rs::forges"],
    ...["failed src/lib.rs::one (doc) #2", "passed src/inner.rs::passes", "passed src/lib.rs::one (doc)"],
  ]);
});

test.for([process.execPath, process.env.TEST_NODE_22, process.env.TEST_NODE_24].filter(Boolean))(
  "node:test on %s names subtests, selects them, and tells a crash from an early exit",
  async (node) => {
    const head = 'const { test } = require("node:test");\n';
    const env = { PATH: `${node.replace(/\/node$/, "")}:${process.env.PATH}` };
    await using project = await tempProject(
      {
        "package.json": packageJson("node --test --test-reporter=dot test/"),
        "test/a.test.js": `${head}test("outer", async (t) => { await t.test("good", () => {}); await t.test("bad", () => { throw Object.create(null); }); });
test("later", { todo: true }, () => { throw 1; });`,
        "test/crashes.test.js": `${head}test("first", () => new Promise(() => setTimeout(() => process.exit(2))));`,
        "test/exits.test.js": `${head}test("first", () => new Promise(() => setTimeout(() => process.exit(0))));`,
      },
      { env },
    );
    const suite = await project.suite();
    const outcomes = [
      "failed test/a.test.js::outer",
      "failed test/a.test.js::outer::bad",
      "passed test/a.test.js::outer::good",
    ];

    expect(outcomesOf(suite), suite.log).toEqual([...outcomes, "skipped test/a.test.js::later"]);
    expect(suite.load_errors.map(({ file }) => file)).toEqual(["test/crashes.test.js"]);
    expect(suite.unfinished).toEqual([expect.stringContaining("test/exits.test.js")]);
    const selected = await project.suite({}, { files: ["test/a.test.js"], ids: ["test/a.test.js::outer::bad"] });
    expect(outcomesOf(selected).filter((line) => line.includes("outer"))).toEqual(outcomes);
  },
);

test("a Go package that does not compile fails the test files that would have been built, and no others", async (context) => {
  needsProgram(context, "go");
  const file = (constraint, name) =>
    `//go:build ${constraint}\n\npackage shop\n\nimport "testing"\n\nfunc ${name}(t *testing.T) { gone() }\n`;
  await using project = await tempProject({
    ...GO_MOD,
    "a_test.go": file("go1.1", "TestA"),
    "b_test.go": file("never", "TestB"),
  });

  expect((await project.suite()).load_errors).toEqual([
    { file: "a_test.go", message: expect.stringContaining("undefined: gone") },
  ]);
});

test("Vitest's type checker can write its build info, although dependencies are read-only", async () => {
  const write =
    '["dist", "dist/chunks"].forEach((at) => writeFileSync("node_modules/vitest/" + at + "/tsconfig.tmp.tsbuildinfo", ""))';
  const test = `import { writeFileSync } from "node:fs";\nimport { test } from "vitest";\ntest("writes", () => ${write});\n`;
  await using project = await tempProject({ ...VITEST_PACKAGE, "a.test.js": test });
  expect(outcomesOf(await project.suite())).toEqual(["passed a.test.js::writes"]);
});
