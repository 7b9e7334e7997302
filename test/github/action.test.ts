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
function runStep(repo, given) {
  const { run, env } = action.runs.steps.find(({ id }) => id === "verify");
  const inputs = { path: ".", args: "", ...given };
  const files = { GITHUB_STEP_SUMMARY: repo.save("summary", ""), GITHUB_OUTPUT: repo.save("output", "") };
  const filled = Object.entries(env).map(([name, value]) => [name, inputs[/inputs\.(\w+)/.exec(value)[1]]]);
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
