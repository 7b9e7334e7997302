// How often an input is found on which an agent's unresolved patch, which breaks no test, differs from the project's fix.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { proofOptions } from "../dist/app/proofs/requests.js";
import { verify } from "../dist/app/proofs/verify.js";
import { openTrees, proofContextOf } from "../dist/app/runs/workspace.js";
import { describeComparisons, describeDifference } from "../dist/core/deep-findings.js";
import { knownBase } from "../dist/proof/baseline.js";
import { compareBehaviour } from "../dist/proof/deep/behaviour/behaviour.js";
import { scopesOf } from "../dist/proof/deep/scopes.js";
import { studyPatch } from "../dist/proof/detect.js";
import { prepareBase } from "../dist/proof/prepare.js";
import { inTask, narrowingOf, patchedTasks } from "./support/tasks.js";

const USAGE = `Usage: npm run bench -- agent-differences TASKS.json PATCHES.jsonl CLONES

  The arguments are those of agent-patches, and a task also needs its golden_patch. The suite is the task's test files as
  they were before the fix.`;

const { positionals } = parseArgs({ allowPositionals: true });
if (positionals.length !== 3) {
  console.error(USAGE);
  process.exit(64);
}

/** Undefined if the patch does not pass the tests. */
async function compare(cwd, task, patch) {
  const app = await openApp({ folder: cwd });
  const trees = await openTrees(app);
  try {
    const { verdict } = (await verify(app, { patch: Buffer.from(patch) })).attempt;
    if (!["PASS", "NO_REGRESSION"].includes(verdict)) return undefined;
    const commit = execFileSync("git", ["rev-parse", "HEAD"], { cwd, encoding: "utf8" }).trim();
    const base = await trees.treeOf(commit);
    trees.setBase(commit);
    const context = await proofContextOf(app, trees, { base: { commit }, proof: proofOptions() });
    const prepared = await prepareBase(context, base);
    const [fixed, patched] = await Promise.all(
      [task.golden_patch, patch].map((each) => trees.apply(base, Buffer.from(each))),
    );
    const changed = (await studyPatch(context, fixed, patched)).files.filter(({ role }) => role === "source");
    const [before, after] = [fixed, patched].map((tree) => ({ prepared, tree }));
    const known = await knownBase(prepared, app.store, base);
    const { recorded: selection } = await scopesOf(await studyPatch(context, base, patched), known, known.suite);
    return await compareBehaviour({ before, after, changed, selection, seconds: 4 });
  } finally {
    for (const each of [trees, app]) await each[Symbol.asyncDispose]();
  }
}

const rows = [];
for (const { task, clone, patches } of patchedTasks(...positionals)) {
  await inTask(clone, { base_commit: task.base_commit }, narrowingOf(task), async (cwd) => {
    for (const { agent, patch } of patches.filter(({ resolved }) => !resolved)) {
      let why = "does not pass the tests";
      const found = await compare(cwd, task, patch).catch((error) => {
        why = `could not be compared: ${error}`;
      });
      const said = found && [
        ...found.differences.map((each) => describeDifference(each)),
        ...describeComparisons(found.comparisons),
      ];
      console.log([`${task.instance_id} ${agent}`, ...(said ?? [why])].join("\n    "));
      if (found) rows.push(found);
    }
  });
}
console.log(`A difference for ${rows.filter(({ differences }) => differences.length > 0).length} of ${rows.length}.`);
