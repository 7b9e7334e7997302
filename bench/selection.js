// What --affected, --fail-fast and a warm whole proof cost on real commits, and whether --affected misses a planted fault.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { proofOptions } from "../dist/app/proofs/requests.js";
import { openTrees, proofContextOf } from "../dist/app/runs/workspace.js";
import { studyPatch } from "../dist/proof/detect.js";
import { changedCodeOf } from "../dist/proof/observe.js";
import { preparePatch } from "../dist/proof/prepare.js";
import { runBaseline } from "../dist/proof/prove.js";
import { runSuite } from "../dist/proof/run-suite.js";
import { withFault } from "./selection/faults.js";
import { rivalOf } from "./selection/rivals.js";
import { BIN, median, timed } from "./support/timing.js";

const USAGE = `Usage: npm run bench -- selection CLONE... [--last N] [--rivals]

  --last N  the newest N commits of each clone that change source code and no configuration (default 20)
  --rivals  also time pytest-testmon and \`vitest related\` on the projects that they serve`;
/** The bare suite and a whole proof are timed at every such commit, since neighbours differ little. */
const WHOLE_EVERY = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { last: { type: "string", default: "20" }, rivals: { type: "boolean" } },
});
if (positionals.length === 0) {
  console.error(USAGE);
  process.exit(64);
}

const git = (cwd, ...args) =>
  String(execFileSync("git", args, { cwd }))
    .trim()
    .split("\n");

/** Undefined for a commit that is not to be measured. */
async function study(app, trees, commit) {
  const [parent] = git(app.folder, "rev-parse", `${commit}^`);
  const [base, tree] = await Promise.all([parent, commit].map((each) => trees.treeOf(each)));
  trees.setBase(parent);
  const context = await proofContextOf(app, trees, { base: { commit: parent }, proof: proofOptions() });
  const patch = await studyPatch(context, base, tree);
  const code = await changedCodeOf(patch);
  const isPlain = code.length > 0 && !patch.files.some(({ role }) => role === "configuration");
  return isPlain ? { context, parent, patch, code } : undefined;
}

function verifier(app, db, { parent, patch }, bare) {
  return async (patched, ...flags) => {
    const argv = [process.execPath, BIN, "verify", "--patch", "-", "--base", parent, "--json", "--db", db, ...flags];
    const input = await patch.trees.diff(patch.base, patched);
    const { stdout, stderr, seconds } = timed(argv, { cwd: app.folder, input });
    const { verdict, not_run } = JSON.parse(stdout);
    const left = not_run.find(({ why }) => why.includes("--"))?.what ?? /^Running every test, (.*)/m.exec(stderr)?.[1];
    return { verdict, left, seconds, ratio: seconds / bare };
  };
}

async function* measure(folder, scratch) {
  const db = join(scratch, "store.db");
  const app = await openApp({ folder, db });
  const trees = await openTrees(app);
  let [count, bare, rival] = [0];
  for (const commit of git(folder, "log", "--no-merges", "--min-parents=1", "-400", "--format=%H")) {
    if (count === Number(values.last)) break;
    const subject = await study(app, trees, commit);
    if (!subject) continue;
    const { context, patch, code } = subject;
    const { base, patched } = patch;
    const { proposed } = (await preparePatch(context, base, patched)).projects;
    await runBaseline(context, base, { needsMap: true });
    const isWhole = count++ % WHOLE_EVERY === 0;
    if (isWhole) bare = (await runSuite(proposed, patched)).duration_ms / 1000;
    const verify = verifier(app, db, subject, bare);
    const row = { commit: commit.slice(0, 8), bare, affected: await verify(patched, "--affected") };
    if (isWhole) Object.assign(row, { whole: await verify(patched, "--fresh"), again: await verify(patched) });
    if (values.rivals) rival ??= rivalOf(patch.project.runner.name, join(scratch, "rival"));
    if (rival) row.rival = { ratio: (await rival(proposed, patch)) / bare };
    const faulty = await withFault(patch, code, commit);
    const quick = faulty && (await verify(faulty, "--affected", "--fail-fast"));
    const isCaught = quick && (quick.verdict === "FAIL" || (await verify(faulty)).verdict === "FAIL");
    yield { ...row, quick, isCaught };
  }
  for (const each of [trees, app]) await each[Symbol.asyncDispose]();
}

function summarise(rows) {
  const middle = (some, field, unit = "ratio") => median(some.map((row) => row[field][unit])).toFixed(2);
  const [caught, whole, rivalled] = ["isCaught", "whole", "rival"].map((field) => rows.filter((row) => row[field]));
  const found = caught.filter(({ quick }) => quick.verdict === "FAIL");
  return [
    `${rows.length} commits, with a median suite of ${median(rows.map(({ bare }) => bare)).toFixed(0)} s`,
    `--affected: ${middle(rows, "affected")}×`,
    rivalled.length > 0 && `where it has a rival: ${middle(rivalled, "affected")}× to ${middle(rivalled, "rival")}×`,
    `--affected --fail-fast: ${found.length} of the ${caught.length} faults that the suite catches, in ${middle(found, "quick")}×`,
    `a whole proof: ${middle(whole, "whole")}×, and again in ${middle(whole, "again", "seconds")} s`,
  ]
    .filter(Boolean)
    .join("\n  ");
}

const rounded = (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value);
const all = [];
for (const folder of positionals.map((each) => resolve(each))) {
  const [scratch, rows] = [mkdtempSync(join(tmpdir(), "repopilot-selection-")), []];
  for await (const row of measure(folder, scratch)) {
    console.log(basename(folder), JSON.stringify(row, rounded));
    rows.push(row);
  }
  rmSync(scratch, { recursive: true });
  console.log(`${basename(folder)}: ${summarise(rows)}`);
  all.push(...rows);
}
console.log(`In all: ${summarise(all)}`);
