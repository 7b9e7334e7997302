// Compares the tests before and after each of a clone's commits, without running any.
import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openCheckout } from "../dist/git/checkout.js";
import { Trees } from "../dist/git/trees.js";
import { changedFiles } from "../dist/patch/changed-files.js";
import { testChangesOf } from "../dist/proof/code/edited/changes.js";
import { editedTests } from "../dist/proof/code/edited/edited-tests.js";

const USAGE = `Usage: npm run bench -- edited-tests CLONE... [--last N] [--skip N]

  --last N   the last N commits that are not merges (default 100)
  --skip N   leave out the newest N first`;
/** Stands for the runner's own list of test files, which needs the project to be set up. */
const IS_TEST = /(^|\/)(tests?|testdata)\/|_test\.go$|\.(test|spec)\.\w+$/;
const NO_RESULTS = { baseline: { tests: [] }, frozen: { tests: [] } };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    last: { type: "string", default: "100" },
    skip: { type: "string", default: "0" },
    help: { type: "boolean" },
  },
});
if (values.help || positionals.length === 0 || !/^\d+ \d+$/.test(`${values.last} ${values.skip}`)) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 64);
}

async function editsIn(trees, commit) {
  const [base, patched] = [await trees.treeOf(`${commit}^`), await trees.treeOf(commit)];
  const patch = { trees, base, files: await changedFiles(trees, base, patched) };
  return editedTests(await testChangesOf(patch, (path) => (IS_TEST.test(path) ? "tests" : "source"), NO_RESULTS));
}

const rows = [];
for (const clone of positionals.map((path) => resolve(path))) {
  const range = ["--no-merges", "--min-parents=1", `--max-count=${values.last}`, `--skip=${values.skip}`];
  const log = execFileSync("git", ["-C", clone, "log", "--format=%H %s", ...range], { encoding: "utf8" });
  const trees = await Trees.open(await openCheckout(clone), tmpdir());
  const counts = { commits: 0, edited: 0, doubted: 0 };
  for (const [, commit, subject] of log.matchAll(/^(\w+) (.*)$/gm)) {
    const { edits, doubts } = await editsIn(trees, commit);
    counts.commits++;
    if (edits.length > 0) counts.edited++;
    if (doubts.length === 0) continue;
    counts.doubted++;
    console.log(`${basename(clone)} ${commit.slice(0, 8)} ${subject}`);
    for (const { message } of doubts.slice(0, 3)) console.log(`  ${message}`);
  }
  await trees[Symbol.asyncDispose]();
  rows.push([basename(clone), ...Object.values(counts)]);
}
console.log("\n| Project | Commits | With edited tests | With one weaker or gone |\n| --- | --- | --- | --- |");
for (const cells of rows) console.log(`| ${cells.join(" | ")} |`);
