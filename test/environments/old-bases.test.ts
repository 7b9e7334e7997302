import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS, datesToTry } from "../../src/environments/dates.js";
import { CART, CART_BUG, CART_FIX, TILL, TILL_BUG, TILL_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { needsProgram, packageJson } from "../support/temp-project.js";

const THEN = "2019-06-01T00:00:00Z";

function oldRepo(files, date = THEN) {
  const repo = tempRepo(files);
  const args = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--amend", "--no-edit"];
  execFileSync("git", args, { cwd: repo.root, env: { ...process.env, GIT_COMMITTER_DATE: date } });
  return repo;
}

const OLD_IMPORT = 'import "uuid/v4.js";\n';
const engines = { node: process.versions.node.split(".")[0] };
const UNLOCKED = {
  ...CART,
  "package.json": packageJson("node --test", { type: "module", engines, dependencies: { uuid: "*" } }),
};

test("a recent base that works on today's dependencies runs no more than --affected needs", async () => {
  const other = { "test/other.test.js": 'import { test } from "node:test";\ntest("other", () => {});\n' };
  await using repo = oldRepo({ ...UNLOCKED, ...other }, new Date(Date.now() - 30 * DAY_MS).toISOString());
  expect(await repo.verify({ "src/cart.js": CART_FIX }, { proof: { affected: true } })).toMatchObject({
    verdict: "PASS",
    not_run: [{ what: "the tests in 1 of 2 test files" }],
  });
});

test("a recent base that does not load on today's is judged again on those of its time", async () => {
  await using repo = oldRepo({ ...UNLOCKED, "src/cart.js": OLD_IMPORT + CART_BUG });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(THEN) + 30 * DAY_MS, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  expect(await repo.verify({ "src/cart.js": OLD_IMPORT + CART_FIX })).toMatchObject({
    verdict: "PASS",
    environment: { dependencies_as_of: THEN },
  });
});

test("an old npm project gets the dependencies of its time, unless the patch brings it up to date", async () => {
  await using repo = oldRepo({ ...UNLOCKED, "src/cart.js": OLD_IMPORT + CART_BUG });
  expect(await repo.verify({ "src/cart.js": OLD_IMPORT + CART_FIX })).toMatchObject({
    verdict: "PASS",
    assurance: "ASSURANCE_PARTIAL",
    tests: { fixed: ["test/cart.test.js::rounds"] },
    warnings: [{ code: "old-dependencies" }],
    environment: { dependencies_as_of: THEN },
  });
  const { tests, environment } = await repo.verify({ "src/cart.js": `import "uuid";\n${CART_FIX}` });
  expect([tests.fixed.length, environment.dependencies_as_of]).toEqual([3, undefined]);
});

test("an old Python package does too, after a commit of today", async (context) => {
  needsProgram(context, "python3");
  const old = "from itsdangerous import json\n";
  // Late enough for a pytest that runs on today's Python.
  const date = "2022-01-15T00:00:00Z";
  const python = /3\.\d+/.exec(execFileSync("python3", ["--version"]))[0];
  await using repo = oldRepo(
    {
      ...TILL,
      "pyproject.toml": `[build-system]\nrequires = ["setuptools~=62.6"]\n[tool.setuptools]\npackages = ["till"]\n[project]\nname = "till"\nversion = "1"\ndependencies = ["itsdangerous", "pytest"]\n`,
      "till/prices.py": old + TILL_BUG,
    },
    date,
  );
  repo.commit({ "repopilot.yaml": `toolchains: { python: "${python}" }` });
  expect(await repo.verify({ "till/prices.py": old + TILL_FIX })).toMatchObject({
    verdict: "PASS",
    environment: { dependencies_as_of: date },
  });
});

test.each([
  [[1, 2, 30], []],
  [[30, 31], [30]],
  [[0, 1, 400, 900], [400]],
  [
    [200, 500],
    [200, 500],
  ],
  [[], []],
])("commits that are %j days old are tried as of %j days ago", (ages, expected) => {
  const now = Date.parse(THEN);
  const times = ages.map((days) => now - days * DAY_MS);
  expect(datesToTry(times, now).map((date) => (now - Date.parse(date)) / DAY_MS)).toEqual(expected);
});
