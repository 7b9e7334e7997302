import { chmodSync } from "node:fs";
import { join } from "node:path";
// A verdict covers all that the project runs, and says what it did not.
import { expect, test } from "vitest";
import { getEvidence } from "../../src/app/runs/runs.js";
import { selectionOf } from "../../src/proof/outcomes.js";
import {
  CART,
  CART_BUG,
  CART_FIX,
  CART_WRONG,
  GREEN_CART,
  GREEN_TILL,
  TILL,
  TILL_BUG,
  TILL_FIX,
} from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { packageJson, tempProject } from "../support/temp-project.js";

const FIX = { "src/cart.js": CART_FIX };
const codes = (notices) => notices.map(({ code }) => code);
const scripted = (files, line) => ({ ...files, "package.json": packageJson(line, { type: "module" }) });
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const ROUNDS = 'import { total } from "../src/cart.js";\nprocess.exit(total(999, 50) === 500 ? 0 : 1);\n';

test("a linter is listed as not run, and the plan is kept with the evidence", async () => {
  await using repo = tempRepo(scripted(CART, "eslint . && node --test"));
  const attempt = await repo.verify(FIX);
  expect(attempt).toMatchObject({ verdict: "PASS", assurance: "ASSURANCE_FULL", not_run: [{ what: "eslint ." }] });
  await using app = await repo.app();
  expect(JSON.stringify(await getEvidence(app, attempt.run_id))).toContain(
    '{"folder":"","command":"node --test","kind":"per-test"',
  );
});

test.each([
  ["karma start", /needs a browser/],
  ["no-such-runner test/", /not installed/],
])("the test step `%s` is not run, which lowers the assurance", async (step, why) => {
  await using repo = tempRepo(scripted(CART, `node --test && ${step}`));
  expect(await repo.verify(FIX)).toMatchObject({
    verdict: "PASS",
    assurance: "ASSURANCE_PARTIAL",
    not_run: [{ why: expect.stringMatching(why) }],
  });
});

test("an honest fix of a step that gives only an exit code is accepted, and is no proven fix", async () => {
  await using repo = tempRepo(
    scripted({ ...GREEN_CART, "spec/run.js": ROUNDS }, "node --test test/cart.test.js && node spec/run.js"),
  );
  expect(await repo.verify(FIX)).toMatchObject({ verdict: "NO_REGRESSION", assurance: "ASSURANCE_FULL" });
});

test("steps share one sandbox, so that a server of the first answers the second", async () => {
  const files = {
    "serve.js":
      'import http from "node:http";\nimport { spawn } from "node:child_process";\n' +
      'if (process.send) http.createServer((_, answer) => answer.end("up")).listen(8123, "127.0.0.1", () => process.send(1));\n' +
      'else spawn("node", ["serve.js"], { detached: true, stdio: ["ignore", "ignore", "ignore", "ipc"] }).on("message", () => process.exit());\n',
    "test/up.test.js":
      'import { test } from "node:test";\ntest("up", () => fetch("http://127.0.0.1:8123").then((answer) => answer.text()));\n',
  };
  await using repo = tempRepo(scripted({ ...CART, ...files }, "node serve.js && node --test"));
  expect(await repo.verify(FIX)).toMatchObject({ verdict: "PASS", tests: { passed_count: 4 } });
});

test("a project that the patch does not touch and that cannot be set up is left out, and said to be", async () => {
  const other = { "package.json": packageJson("node --test", { dependencies: { gone: "file:./gone.tgz" } }) };
  await using repo = tempRepo({ ...under("cart", CART), ...under("other", other) });
  expect(await repo.verify(under("cart", FIX))).toMatchObject({
    verdict: "PASS",
    assurance: "ASSURANCE_PARTIAL",
    not_run: [{ what: "the node tests in other" }],
  });
});

test("other packages' tests do not speak for one whose own cannot load", async () => {
  const unloadable = { ...CART, "test/cart.test.js": 'import "gone";\n' };
  await using repo = tempRepo({ ...under("cart", unloadable), ...under("other", GREEN_CART) });
  const attempt = await repo.verify({ "cart/src/cart.js": CART_WRONG });
  expect([attempt.verdict, codes(attempt.reasons)]).toEqual(["INCONCLUSIVE", ["tests-cannot-run"]]);
});

test("a fix that makes the process abort at exit fails", async () => {
  await using repo = tempRepo(TILL);
  const attempt = await repo.verify({ "till/prices.py": `import atexit, os\natexit.register(os.abort)\n${TILL_FIX}` });
  expect([attempt.verdict, codes(attempt.reasons)]).toEqual(["FAIL", ["command-fails"]]);
});

test("a test whose fixture failed on the base, and which now runs and fails, is no old failure", async () => {
  const tests =
    "import pytest\nfrom till import prices\n@pytest.fixture\ndef rate(): return prices.RATE\ndef test_rate(rate): assert rate == 5\n";
  await using repo = tempRepo({ ...GREEN_TILL, "tests/test_rate.py": tests });
  const attempt = await repo.verify({ "till/prices.py": `${TILL_BUG}RATE = 4\n` });
  expect([attempt.verdict, codes(attempt.reasons)]).toEqual(["NEEDS_REVIEW", ["never-ran"]]);
});

test.each(["no-such-linter src", "python -m no_such_linter src"])(
  "the check `%s` is missing, which is no pass",
  async (check) => {
    await using repo = tempRepo(TILL);
    const attempt = await repo.verify({ "till/prices.py": TILL_FIX }, { proof: { checks: [check] } });
    expect([attempt.verdict, codes(attempt.reasons)]).toEqual(["INCONCLUSIVE", ["check-missing"]]);
  },
);

test("a type check that the patch breaks is a FAIL, unless the patch also replaces it", async () => {
  const manifest = (check) => JSON.stringify({ type: "module", scripts: { test: `node --test && ${check}` } });
  const checker = "#!/bin/sh\ngrep -q floor src/cart.js\n";
  await using repo = tempRepo({ ...CART, "package.json": manifest("bin/tsd"), "bin/tsd": checker });
  chmodSync(join(repo.root, "bin/tsd"), 0o755);
  repo.commit({});
  const verdictOn = async (changes) => {
    const { verdict, reasons } = await repo.verify({ "src/cart.js": CART_FIX, ...changes });
    return [verdict, codes(reasons)];
  };
  expect(await verdictOn({})).toEqual(["FAIL", ["check-broken"]]);
  expect(await verdictOn({ "package.json": manifest("tsc --noEmit") })).toEqual([
    "NEEDS_REVIEW",
    ["configuration-changed"],
  ]);
});

test("a test whose ID differs on each run is seen to be fixed, and to be broken", async () => {
  const tests = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";
test(\`order \${crypto.randomUUID()} rounds\`, () => assert.equal(total(999, 50), 500));
test(\`at \${Date.now()}\`, () => assert.equal(total(10, 100), 0));
`;
  await using repo = tempRepo({ ...GREEN_CART, "test/orders.test.js": tests });
  expect((await repo.verify(FIX)).tests).toMatchObject({ fixed: ["test/orders.test.js::order …1 rounds"], flaky: [] });
  expect((await repo.verify({ "src/cart.js": CART_BUG.replace("> 100", "> 99") })).tests.broken).toEqual([
    "test/orders.test.js::at …1",
  ]);
});

test("a failure in a cached baseline excuses nothing until it is seen again", async () => {
  await using repo = tempRepo(GREEN_CART);
  const first = await repo.verify({ "README.md": "Cart\n" });
  {
    await using app = await repo.app();
    const [[key, hash]] = await app.store.notes.all("baseline");
    const suite = await app.store.blobs.getJson(hash);
    const tests = suite.tests.map((each) => (each.id.endsWith("too much off") ? { ...each, outcome: "failed" } : each));
    const stale = { ...suite, tests, exit_code: 1, endings: [{ step: 0, exit_code: 1, kind: "failures" }] };
    await app.store.notes.set("baseline", key, await app.store.blobs.putJson(stale));
  }
  const second = await repo.verify({ "src/cart.js": CART_WRONG });
  expect([first.verdict, second.verdict, second.tests.broken]).toEqual([
    "NO_REGRESSION",
    "FAIL",
    ["test/cart.test.js::too much off"],
  ]);
});

test("a test that several steps run is run again only in the step where it failed", async () => {
  const tests = `import assert from "node:assert";\nimport { test } from "node:test";\nimport { total } from "../src/cart.js";
test("rounds", () => assert.ok(process.env.MODE !== "strict" || total(999, 50) === 500));\n`;
  const files = scripted({ ...CART, "test/cart.test.js": tests }, "node --test && MODE=strict node --test");
  await using project = await tempProject(files);

  const again = await project.suite({}, selectionOf((await project.suite()).tests));

  expect(again).toMatchObject({ endings: [{ step: 1 }], tests: [{ outcome: "failed" }] });
  expect(await project.repo.verify(FIX)).toMatchObject({ verdict: "PASS", tests: { flaky: [] } });
});
