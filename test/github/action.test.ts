import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/core/package.js";
import { needs } from "../support/needs.js";
import { CART, CART_FIX, CART_TESTS } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const action = parse(readFileSync(packagePath("action.yml"), "utf8"));

/** Runs the action's own step as a runner would. */
function runStep(repo, given, event = {}) {
  const { run, env } = action.runs.steps.find(({ id }) => id === "verify");
  const inputs = {
    ...Object.fromEntries(Object.entries(action.inputs).map(([name, each]) => [name, each.default])),
    ...given,
  };
  const files = { GITHUB_STEP_SUMMARY: repo.save("summary", ""), GITHUB_OUTPUT: repo.save("output", "") };
  const filled = Object.entries(env).map(([name, value]) => {
    const [, input, end] = /inputs\.(\w+)|pull_request\.(\w+)\.sha/.exec(value);
    return [name, input ? inputs[input] : (event[end] ?? "")];
  });
  const runner = { ...files, GITHUB_ACTION_PATH: packagePath(""), RUNNER_TEMP: repo.scratch };
  const { status, stdout, stderr } = spawnSync("bash", ["-eo", "pipefail", "-c", run], {
    cwd: repo.root,
    env: { ...repo.env, ...runner, ...Object.fromEntries(filled) },
    encoding: "utf8",
  });
  const [summary, output] = Object.values(files).map((path) => readFileSync(path, "utf8"));
  return { status, log: stdout + stderr, summary, output };
}

test("the action judges a pull request against its merge base, into the job summary", async () => {
  await using repo = tempRepo(CART);
  repo.git("switch", "--quiet", "--create", "round");
  const head = repo.commit({ "src/cart.js": CART_FIX });
  repo.git("switch", "--quiet", "main");
  const base = repo.commit({ "later.txt": "Not part of the pull request.\n" });

  const { status, summary, output } = runStep(repo, { base, head, args: "--require-fix\r\n\n --allow-write=src\n" });

  expect(summary).toMatch(/^## RepoPilot: PASS\n.*test\/cart.test.js::rounds/s);
  expect(output).toMatch(/^verdict=PASS\npatch-sha256=[0-9a-f]{64}\n$/);
  expect(status).toBe(0);
});

test("a failing pull request fails the step, and its text is neither markup nor a runner's command", async () => {
  await using repo = tempRepo(CART);
  const name = "<img src=x> @octo\\n::error::forged ##[error]forged";
  const head = repo.commit({ "test/cart.test.js": `${CART_TESTS}test("${name}", () => assert.fail());\n` });

  const { status, summary, output, log } = runStep(repo, { base: `${head}^`, head });

  expect([status, output.split("\n")[0]]).toEqual([1, "verdict=FAIL"]);
  expect(summary).toContain("<img");
  expect(summary.replace(/(`+).+?\1/g, "")).not.toMatch(/<img|@octo|forged/);
  expect(log).toContain("forged");
  expect(log.replace(/^::stop-commands::(\S+)\n.*\n::\1::\n/s, "")).toBe("");
});

test("the action says what is wrong with how it was called, and gives no verdict", async () => {
  await using repo = tempRepo(CART);
  const shallow = join(repo.scratch, "shallow");
  repo.commit({});
  repo.git("clone", "--quiet", "--depth=1", `file://${repo.root}`, shallow);
  const ends = { base: "HEAD^", head: "HEAD" };

  const steps = [
    { base: "", head: "" },
    { ...ends, path: shallow },
    { ...ends, args: "--nonsense" },
  ].map((inputs) => runStep(repo, inputs));

  expect(steps.map(({ status, output }) => [status, output])).toEqual(Array(3).fill([64, ""]));
  expect(steps.map(({ summary }) => summary).join()).toMatch(/on pull_request.*fetch-depth: 0.*The log/s);
});

test("an empty input is as good as none, and a hash in `accept` settles the review", async () => {
  await using repo = tempRepo(CART);
  const head = repo.commit({ "test/cart.test.js": CART_TESTS.replace(/test\("full price.*\n/, "") });
  const event = { base: `${head}^`, head };
  const empty = { path: "", base: "", head: "", accept: " \n", args: "--accept=\n--test-timeout= \r\n--check=" };

  const { status, output, log } = runStep(repo, empty, event);
  expect([status, output.split("\n")[0]]).toEqual([3, "verdict=NEEDS_REVIEW"]);
  expect(log.match(/^::warning::\S+/gm)).toEqual(["::warning::--test-timeout", "::warning::--check"]);
  expect(runStep(repo, { accept: output.split("=").at(-1) }, event).status).toBe(0);
});

test("the workflow can only read, and passes actionlint; the scripts pass shellcheck", (context) => {
  needs(context, process.env.TEST_ACTIONLINT, "actionlint and shellcheck");
  const workflow = ".github/workflows/verify.yml";
  const shellcheck = join(dirname(process.env.TEST_ACTIONLINT), "shellcheck");
  const lint = (program, ...args) => spawnSync(program, args, { cwd: packagePath(""), encoding: "utf8" });

  expect(parse(readFileSync(packagePath(workflow), "utf8")).permissions).toEqual({ contents: "read" });
  expect(lint(process.env.TEST_ACTIONLINT, "-shellcheck", shellcheck, workflow)).toMatchObject({
    status: 0,
    stdout: "",
  });
  expect(lint(shellcheck, "action/install.sh", "action/verify.sh")).toMatchObject({ status: 0, stdout: "" });
});
