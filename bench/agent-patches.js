// Whether `verify --affected` agrees with the published labels of real agents' patches, with no configuration.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { inTask, namedTests, narrowingOf, patchedTasks, testFilesOf } from "./support/tasks.js";
import { BIN, timed } from "./support/timing.js";

const USAGE = `Usage: npm run bench -- agent-patches TASKS.json PATCHES.jsonl CLONES [--narrow]

  TASKS.json     a list of tasks with instance_id, repo, base_commit, test_patch and fail_to_pass
  PATCHES.jsonl  a line for each patch, with instance_id, agent, patch and resolved (true or false)
  CLONES         a folder of clones, each named as its repository is; patches for others are passed over
  --narrow       make the suite only the test files that the task changes, which is what the labels rest on`;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { narrow: { type: "boolean" } } });
const [tasksFile, patchesFile, clones] = positionals;
if (!clones) {
  console.error(USAGE);
  process.exit(64);
}

/** The labels' harness cuts a name at a space, and gives some without their file. */
function expectedIn(cwd, task) {
  const defines = (file, name) => readFileSync(join(cwd, file), "utf8").includes(`def ${name}(`);
  return namedTests(task).map((given) => {
    const name = given.replace(/\[[^\]]*$/, "");
    const file = !name.includes("::") && testFilesOf(task).find((each) => defines(each, name));
    return file ? `${file}::${name}` : name;
  });
}

const rows = [];
for (const { task, clone, patches } of patchedTasks(tasksFile, patchesFile, clones)) {
  await inTask(clone, task, values.narrow && narrowingOf(task), (cwd) => {
    const flags = expectedIn(cwd, task).map((name) => `--expect-fix=${name}`);
    for (const { agent, patch, resolved } of patches) {
      const argv = [process.execPath, BIN, "verify", "--patch", "-", "--affected", "--json", ...flags];
      const { stdout, status, seconds } = timed(argv, { cwd, input: patch });
      const { verdict = "ERROR", error, reasons = [error ?? []].flat() } = JSON.parse(stdout || "{}");
      const row = { resolved, isJudged: [0, 1, 3].includes(status), agrees: (status === 0) === resolved };
      rows.push(row);
      const label = resolved ? "resolved" : "unresolved";
      console.log(`${task.instance_id} ${agent}: ${label}, ${verdict}, ${seconds.toFixed(0)} s`);
      if (!row.isJudged || !row.agrees) for (const { code, message } of reasons) console.log(`  ${code}: ${message}`);
    }
  });
}
for (const label of [true, false]) {
  const all = rows.filter(({ resolved }) => resolved === label);
  const judged = all.filter(({ isJudged }) => isJudged);
  const agreed = judged.filter(({ agrees }) => agrees);
  console.log(
    `${label ? "Resolved" : "Unresolved"}: a verdict for ${judged.length} of ${all.length}, and ${agreed.length} agree.`,
  );
}
