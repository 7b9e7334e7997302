// How often --deep shows a difference for real fixes with their tests taken out, and for commits that keep behaviour.
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { openTrees, proofContextOf } from "../dist/app/runs/workspace.js";
import { describeComparisons, describeDifference } from "../dist/core/deep-findings.js";
import { changedFiles } from "../dist/patch/changed-files.js";
import { knownBase } from "../dist/proof/baseline.js";
import { compareBehaviour } from "../dist/proof/deep/behaviour/behaviour.js";
import { revertsOf } from "../dist/proof/deep/reverts.js";
import { scopesOf } from "../dist/proof/deep/scopes.js";
import { prepareBase } from "../dist/proof/prepare.js";
import { runBaseline } from "../dist/proof/prove.js";
import { rolesByPath } from "../dist/proof/roles.js";

const USAGE = `Usage: npm run bench -- behaviour CLONE... [--refactors] [--last N] [--skip N] [--commits A,B] [--one-setup] [--results FILE]

  A fix is a commit whose subject says so, and that changes code and tests. A refactor is one whose subject says so, and
  that changes code and no test. Read the refactors that show a difference: a subject can be wrong.
  With --one-setup, every commit of a clone runs in the environment of its HEAD, where old tests may not load.`;
const FIX = /\b(fix(e[sd])?|bug|handle|correct|prevent)\b/i;
const CHORE = /pre-commit|\b(lint\w*|flake8|typos?|typ(es|ing)|docs?|tests?|ci|build|chore|deps)\b/i;
const REFACTOR = /\b(refactor\w*|simplif\w+|clean ?up|perf|optimi[sz]e\w*|unused|redundant|unnecessary|lint|rename)\b/i;
const NOT_LIBRARY = /^(docs?|examples?|scripts?|bench\w*|performance|dist|es)\/|config|^setup\.py$|\.min\.js$|\.d\.ts$/;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    refactors: { type: "boolean" },
    "one-setup": { type: "boolean" },
    last: { type: "string", default: "12" },
    skip: { type: "string", default: "0" },
    commits: { type: "string" },
    results: { type: "string", default: "behaviour.jsonl" },
  },
});
if (positionals.length === 0) {
  console.error(USAGE);
  process.exit(64);
}

function commitsOf(clone) {
  const which = values.commits
    ? ["--no-walk=unsorted", ...values.commits.split(",")]
    : ["--no-merges", "--min-parents=1"];
  const log = execFileSync("git", ["-C", clone, "log", "--format=%H %s", ...which], { encoding: "utf8" });
  const isWanted = (subject) =>
    values.refactors ? REFACTOR.test(subject) && !FIX.test(subject) : FIX.test(subject) && !CHORE.test(subject);
  return [...log.matchAll(/^(\w+) (.*)$/gm)]
    .map(([, commit, subject]) => ({ commit, subject }))
    .filter(({ subject }) => values.commits || isWanted(subject));
}

/** Undefined if the commit is not of the kind that is wanted. */
async function withoutTests({ trees, project }, commit) {
  const [base, whole] = await Promise.all([`${commit}^`, commit].map((revision) => trees.treeOf(revision)));
  const [roleOf, files] = [rolesByPath(project), await changedFiles(trees, base, whole)];
  const tests = files.filter(({ path }) => roleOf(path) === "tests");
  const changed = [];
  for (const file of files.filter((each) => !tests.includes(each) && !NOT_LIBRARY.test(each.path)))
    if ((await revertsOf(trees, { ...file, role: "source" })).length > 0) changed.push(file);
  if (changed.length === 0 || tests.length > 0 === Boolean(values.refactors)) return undefined;
  const patched = await trees.withEntries(
    whole,
    tests.map(({ path, before }) => [path, before]),
  );
  return { base, patched, changed };
}

async function preparedAt(app, trees, commit) {
  trees.setBase(commit);
  const context = await proofContextOf(app, trees, { base: { commit }, proof: {} });
  const tree = await trees.treeOf(commit);
  // The baseline shows whether an old commit needs the dependencies of its time.
  if (!values["one-setup"]) await runBaseline(context, tree);
  return prepareBase(context, tree);
}

async function measure(clone) {
  const app = await openApp({ folder: clone });
  const trees = await openTrees(app);
  const head = execFileSync("git", ["-C", clone, "rev-parse", "HEAD"], { encoding: "utf8" }).trim();
  const atHead = await preparedAt(app, trees, head);
  const rows = [];
  let skipped = 0;
  for (const { commit, subject } of commitsOf(clone)) {
    if (rows.length >= Number(values.last)) break;
    const patch = await withoutTests(atHead, commit);
    if (!patch || skipped++ < Number(values.skip)) continue;
    const parent = (await trees.gitText(["rev-parse", `${commit}^`])).trim();
    const prepared = values["one-setup"] ? atHead : await preparedAt(app, trees, parent);
    const known = await knownBase(prepared, app.store, patch.base);
    const started = performance.now();
    const files = patch.changed.map((file) => ({ ...file, role: "source" }));
    const { recorded: selection } = await scopesOf({ ...prepared, ...patch, files }, known, known.suite);
    const [before, after] = [patch.base, patch.patched].map((each) => ({ prepared, tree: each }));
    const found = await compareBehaviour({ before, after, changed: patch.changed, selection, seconds: 4 });
    const seconds = Math.round((performance.now() - started) / 1000);
    rows.push({ project: basename(clone), commit, subject, seconds, ...found });
    appendFileSync(values.results, `${JSON.stringify(rows.at(-1))}\n`);
    const said = [
      ...found.differences.map((each) => describeDifference(each)),
      ...describeComparisons(found.comparisons),
    ];
    console.log([`${commit.slice(0, 8)} ${subject} (${seconds} s)`, ...said].join("\n    "));
  }
  for (const each of [trees, app]) await each[Symbol.asyncDispose]();
  return rows;
}

for (const clone of positionals.map((path) => resolve(path))) {
  const rows = await measure(clone);
  const shown = rows.filter(({ differences }) => differences.length > 0);
  console.log(`${basename(clone)}: a difference for ${shown.length} of ${rows.length}.\n`);
}
