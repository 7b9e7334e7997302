// Whether old SWE-bench tasks can be set up with no configuration, so that each project's own fix is seen to fix its tests.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { inTask, namedTests, narrowingOf } from "./support/tasks.js";
import { BIN, timed } from "./support/timing.js";

const USAGE = `Usage: npm run bench -- old-commits TASKS.json CLONE... [--each N] [--skip N] [--only ID]

  TASKS.json  a list of tasks with instance_id, repo, base_commit, test_patch, golden_patch and fail_to_pass
  CLONE       a clone, named as its repository is
  --each N    tasks from each repository, in the order of their IDs' hashes (default 3)
  --skip N    start after this many from each
  --only ID   one task, with its whole result`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { each: { type: "string", default: "3" }, skip: { type: "string", default: "0" }, only: { type: "string" } },
});
const [tasksFile, ...clones] = positionals;
if (clones.length === 0) {
  console.error(USAGE);
  process.exit(64);
}

const hashOf = ({ instance_id }) => createHash("sha256").update(instance_id).digest("hex");
const tasks = JSON.parse(readFileSync(tasksFile, "utf8")).sort((a, b) => hashOf(a).localeCompare(hashOf(b)));

function tasksOf(clone) {
  const own = tasks.filter(({ repo }) => basename(repo) === basename(clone));
  if (values.only) return own.filter(({ instance_id }) => instance_id === values.only);
  return own.slice(Number(values.skip)).slice(0, Number(values.each));
}

function verify(clone, task) {
  return inTask(clone, task, narrowingOf(task), (cwd) =>
    timed([process.execPath, BIN, "verify", "--patch", "-", "--json"], { cwd, input: task.golden_patch }),
  );
}

/** The benchmark cuts names at a space, and gives some without their file. */
const isNamed = (id, name) => id.split(" ")[0] === name || id.endsWith(`::${name}`) || id === name;

let [seen, all] = [0, 0];
for (const clone of clones) {
  for (const task of tasksOf(clone)) {
    const { stdout, stderr, seconds } = await verify(clone, task);
    const { verdict = stderr, tests, reasons = [], environment } = JSON.parse(stdout || "{}");
    const named = namedTests(task);
    const fixed = named.filter((name) => tests?.fixed.some((id) => isNamed(id, name)));
    all++;
    if (fixed.length === named.length) seen++;
    const tools = environment?.tools.map(({ name, version }) => `${name} ${version}`);
    const facts = [tools, environment?.dependencies_as_of?.slice(0, 10), `${seconds.toFixed(0)} s`, reasons[0]?.code];
    console.log(
      `${task.instance_id}: ${fixed.length}/${named.length} fixed, ${verdict}, ${facts.filter(Boolean).join(", ")}`,
    );
    if (values.only) console.log(stdout, stderr);
  }
}
console.log(`The named tests are seen fixed in ${seen} of ${all} tasks.`);
