// What --affected, --fail-fast and a warm whole proof cost on real commits, and whether --affected misses a planted fault.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { proofOptions } from "../dist/app/proofs/requests.js";
import { openTrees, proofContextOf } from "../dist/app/runs/workspace.js";
import { sha256 } from "../dist/core/hash.js";
import { hunksBetween } from "../dist/patch/hunks.js";
import { changedCodeOf } from "../dist/proof/observe.js";
import { preparePatch } from "../dist/proof/prepare.js";
import { runBaseline } from "../dist/proof/prove.js";
import { runSuite } from "../dist/proof/run-suite.js";
import { BIN, median, timed } from "./support/timing.js";

const USAGE = `Usage: npm run bench -- selection CLONE... [--last N] [--whole]

  --last N  the newest N commits of each clone that change source code and no configuration (default 20)
  --whole   also time a whole proof, and the same proof again`;
const FAULTS = [
  [/ (===?) /, (_, sign) => ` !${sign.slice(1)} `],
  [/ !(==?) /, (_, sign) => ` =${sign} `],
  [/ (and|&&) /, (_, word) => (word === "and" ? " or " : " || ")],
  [/ is not /, () => " is "],
  [/ is None/, () => " is not None"],
  [/\bif not /, () => "if "],
  [/ [<>] /, (sign) => (sign === " < " ? " >= " : " <= ")],
  [/ \+ /, () => " - "],
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { last: { type: "string", default: "20" }, whole: { type: "boolean" } },
});
if (positionals.length === 0) {
  console.error(USAGE);
  process.exit(64);
}

/** The patched tree with one operator flipped in a line that the commit adds. The commit seeds the choice. */
async function withFault({ trees, files, patched }, code, commit) {
  const faults = [];
  for (const { path, oldBytes = Buffer.alloc(0), newBytes } of files.filter(({ path }) => code.includes(path))) {
    const lines = String(newBytes).split("\n");
    for (const { newStart, newCount } of await hunksBetween(trees, oldBytes, newBytes)) {
      for (let at = newStart - 1; at < newStart - 1 + newCount; at++) {
        const isCode = /^\s*(\} else )?(if|elif|return|while|const|let|[\w.]+ [:+]?=)\W/.test(lines[at]);
        const fault = isCode && FAULTS.find(([shape]) => shape.test(lines[at]));
        if (fault)
          faults.push({ path, lines: lines.with(at, lines[at].replace(...fault)), order: sha256(commit + path + at) });
      }
    }
  }
  const [first] = faults.sort((a, b) => a.order.localeCompare(b.order));
  return first && trees.withFiles(patched, new Map([[first.path, Buffer.from(first.lines.join("\n"))]]));
}

async function measure(app, trees, commit, db) {
  const parent = await trees.gitText(["rev-parse", `${commit}^`]);
  const [base, tree] = await Promise.all([parent, commit].map((each) => trees.treeOf(each)));
  trees.setBase(parent);
  const context = await proofContextOf(app, trees, { base: { commit: parent }, proof: proofOptions() });
  const { patch, projects } = await preparePatch(context, base, tree);
  const code = await changedCodeOf(patch);
  if (code.length === 0 || patch.files.some(({ role }) => role === "configuration")) return undefined;
  const mapped = await runBaseline(context, base, { needsMap: true });
  const bare = (await runSuite(projects.proposed, tree)).duration_ms / 1000;
  const verify = async (patched, ...flags) => {
    const argv = [process.execPath, BIN, "verify", "--patch", "-", "--base", parent, "--json", "--db", db, ...flags];
    const { stdout, stderr, seconds } = timed(argv, { cwd: app.folder, input: await trees.diff(base, patched) });
    const { verdict, not_run } = JSON.parse(stdout);
    const left = not_run.find(({ why }) => why.includes("--"))?.what ?? /^Running every test, (.*)/m.exec(stderr)?.[1];
    return { verdict, left, seconds, ratio: seconds / bare };
  };
  const row = { bare, mapping: mapped.duration_ms / 1000 / bare, affected: await verify(tree, "--affected") };
  if (values.whole) Object.assign(row, { whole: await verify(tree, "--fresh"), again: await verify(tree) });
  const faulty = await withFault(patch, code, commit);
  if (!faulty) return row;
  const quick = await verify(faulty, "--affected", "--fail-fast");
  return { ...row, quick, isCaught: quick.verdict === "FAIL" || (await verify(faulty)).verdict === "FAIL" };
}

const rows = [];
const scratch = mkdtempSync(join(tmpdir(), "repopilot-selection-"));
for (const folder of positionals.map((each) => resolve(each))) {
  const db = join(scratch, `${basename(folder)}.db`);
  const app = await openApp({ folder, db });
  const trees = await openTrees(app);
  const log = execFileSync("git", ["log", "--no-merges", "--min-parents=1", "-400", "--format=%H"], { cwd: folder });
  const goal = rows.length + Number(values.last);
  for (const commit of String(log).trim().split("\n")) {
    if (rows.length === goal) break;
    const row = await measure(app, trees, commit, db);
    if (!row) continue;
    rows.push(row);
    const rounded = (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value);
    console.log(basename(folder), commit.slice(0, 8), JSON.stringify(row, rounded));
  }
  for (const each of [trees, app]) await each[Symbol.asyncDispose]();
}
rmSync(scratch, { recursive: true });

const middle = (some, read) => median(some.map(read)).toFixed(2);
const caught = rows.filter(({ isCaught }) => isCaught);
const found = caught.filter(({ quick }) => quick.verdict === "FAIL");
console.log(`${rows.length} commits, with a median suite of ${middle(rows, ({ bare }) => bare)} s.`);
console.log(`The baseline with its map: ${middle(rows, ({ mapping }) => mapping)}×`);
console.log(`--affected: ${middle(rows, ({ affected }) => affected.ratio)}×`);
console.log(
  `--affected --fail-fast caught ${found.length} of the ${caught.length} faults that the suite catches, in ${middle(found, ({ quick }) => quick.ratio)}×`,
);
if (values.whole)
  console.log(
    `A whole proof: ${middle(rows, ({ whole }) => whole.ratio)}×, and again in ${middle(rows, ({ again }) => again.seconds)} s`,
  );
