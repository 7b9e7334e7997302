// SWE-bench tasks, each with its base_commit, test_patch and fail_to_pass.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";

/** The tasks that have both a clone and agents' patches. */
export function patchedTasks(tasksFile, patchesFile, clones) {
  const all = readFileSync(patchesFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return JSON.parse(readFileSync(tasksFile, "utf8"))
    .map((task) => ({
      task,
      clone: resolve(clones, basename(task.repo)),
      patches: all.filter(({ instance_id }) => instance_id === task.instance_id),
    }))
    .filter(({ clone, patches }) => patches.length > 0 && existsSync(clone));
}

export const namedTests = ({ fail_to_pass }) =>
  typeof fail_to_pass === "string" ? JSON.parse(fail_to_pass) : fail_to_pass;

export function testFilesOf(task) {
  const changed = [...task.test_patch.matchAll(/^\+\+\+ b\/(.*\.py)$/gm)].map(([, path]) => path);
  const isNamed = (path) => namedTests(task).some((name) => name.startsWith(`${path}::`));
  return changed.filter((path) => isNamed(path) || /^(unit)?test_|_test\.py$/.test(basename(path)));
}

/** A repopilot.yaml that only narrows the suite to the task's test files. */
export function narrowingOf(task) {
  const files = testFilesOf(task);
  return files.length > 0 ? `test: pytest ${files.join(" ")}\n` : undefined;
}

/** Gives `work` a checkout in which the task's tests, if given, and `settings` as repopilot.yaml, are committed on its base. */
export async function inTask(clone, { base_commit, test_patch }, settings, work) {
  const cwd = mkdtempSync(join(tmpdir(), "repopilot-task-"));
  const author = ["-c", "user.name=Bench", "-c", "user.email=bench@localhost"];
  const git = (args, input) => execFileSync("git", [...author, ...args], { cwd, input, stdio: "pipe" });
  try {
    git(["clone", "--shared", "--no-checkout", clone, "."]);
    git(["checkout", base_commit]);
    if (test_patch) git(["apply"], test_patch);
    if (settings) writeFileSync(join(cwd, "repopilot.yaml"), settings);
    git(["add", "--all", "--force"]);
    git(["commit", "--allow-empty", "-m", "Add the tests"]);
    return await work(cwd);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
