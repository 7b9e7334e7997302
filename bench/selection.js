// What --affected, --fail-fast and a warm whole proof cost on real commits, and whether --affected misses a planted fault.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { prepareBase } from "../dist/proof/prepare.js";
import { runBaseline } from "../dist/proof/prove.js";
import { runSuite } from "../dist/proof/run-suite.js";
import { withFault } from "./selection/faults.js";
import { rivalOf } from "./selection/rivals.js";
import { verifier } from "./selection/verifier.js";
import { openHistory } from "./support/commits.js";
import { median } from "./support/timing.js";

const USAGE = `Usage: npm run bench -- selection CLONE... [--base REV] [--count N] [--rivals] [--long] [--db FILE]

  --base REV  what the later commits are applied to, each by itself (default HEAD~100)
  --count N   how many of them (default 20)
  --rivals    also time pytest-testmon and \`vitest related\` on the projects that they serve
  --long      for a suite of minutes: end a run that widens, and time no whole proof
  --db FILE   a store that may already have the baseline`;
/** A whole proof is timed at every such commit. */
const WHOLE_EVERY = 10;
/** No longer suite is run to see whether it catches a fault. */
const LONGEST_CHECK_SECONDS = 300;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    base: { type: "string", default: "HEAD~100" },
    count: { type: "string", default: "20" },
    rivals: { type: "boolean" },
    long: { type: "boolean" },
    db: { type: "string" },
  },
});
if (positionals.length === 0) {
  console.error(USAGE);
  process.exit(64);
}

/** `isCaught` is whether the whole suite catches it, and is left out where that is not known. */
async function tryFault(verify, bare, { commit, patch, code }) {
  const faulty = await withFault(patch, code, commit);
  if (!faulty) return undefined;
  const diff = await patch.trees.diff(patch.base, faulty);
  const quick = await verify(diff, ["--fresh", "--affected", "--fail-fast"], values.long);
  if (quick.verdict === "FAIL") return { ...quick, isCaught: true };
  const isTooLong = values.long && (quick.widened || bare > LONGEST_CHECK_SECONDS);
  return isTooLong ? quick : { ...quick, isCaught: (await verify(diff, [])).verdict === "FAIL" };
}

async function* measure(folder, scratch) {
  const db = values.db ?? join(scratch, "store.db");
  const app = await openApp({ folder, db });
  const { base, tree, context, patches } = await openHistory(app, folder, values.base);
  const { trees } = context;
  const prepared = await prepareBase(context, tree);
  const baseline = runBaseline(context, tree, { needsMap: true });
  const isTraced = prepared.project.runner.name === "pytest";
  // A serial suite leaves a core for the other.
  if (!values.long) await baseline;
  const [{ duration_ms, tests }] = await Promise.all([
    values.long && !isTraced ? baseline : runSuite(prepared, tree),
    baseline,
  ]);
  const bare = duration_ms / 1000;
  console.log(`${basename(folder)} at ${base.slice(0, 8)}: ${tests.length} tests in ${bare.toFixed(0)} s`);
  const verify = verifier({ folder, db, base, bare });
  const rival = values.rivals && (await rivalOf(prepared, tree, join(scratch, "rival")));
  let count = 0;
  for await (const subject of patches) {
    const diff = await trees.diff(tree, subject.patch.patched);
    const row = { commit: subject.commit.slice(0, 8), affected: await verify(diff, ["--fresh", "--affected"], true) };
    // It depends on a commit that the base lacks.
    if (row.affected.verdict === "FAIL") continue;
    if (count % WHOLE_EVERY === 0 && !values.long) row.whole = await verify(diff, ["--fresh"]);
    if (row.whole) row.again = await verify(diff, []);
    if (rival) row.rival = { ratio: (await rival(subject.patch)) / bare };
    yield { ...row, fault: await tryFault(verify, bare, subject) };
    if (++count === Number(values.count)) break;
  }
  for (const each of [trees, app]) await each[Symbol.asyncDispose]();
}

function summarise(rows) {
  const all = (field) => rows.flatMap((row) => row[field] ?? []);
  const middle = (some, unit = "ratio") => median(some.map((each) => each[unit] ?? Infinity)).toFixed(2);
  const narrow = rows.filter(({ affected }) => !affected.widened);
  const caught = all("fault").filter(({ isCaught }) => isCaught);
  const found = caught.filter(({ verdict }) => verdict === "FAIL");
  const unknown = all("fault").filter(({ isCaught }) => isCaught === undefined);
  return [
    `${rows.length} commits, of which ${rows.length - narrow.length} widen to the whole suite`,
    narrow.length > 0 && `--affected, on the others: ${middle(narrow.map(({ affected }) => affected))}×`,
    narrow.length > rows.length / 2 && `with those that widen as the slowest: ${middle(all("affected"))}×`,
    all("rival").length > 0 && `its rival: ${middle(all("rival"))}×`,
    `--affected --fail-fast: ${found.length} of the ${caught.length} faults that the suite catches, in ${middle(found)}×`,
    unknown.length > 0 && `${unknown.length} more faults were not tried on the whole suite`,
    all("whole").length > 0 &&
      `a whole proof: ${middle(all("whole"))}×, and again in ${middle(all("again"), "seconds")} s`,
  ]
    .filter(Boolean)
    .join("\n  ");
}

const rounded = (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value);
const everyRow = [];
for (const folder of positionals.map((each) => resolve(each))) {
  const [scratch, rows] = [mkdtempSync(join(tmpdir(), "repopilot-selection-")), []];
  for await (const row of measure(folder, scratch)) {
    console.log(basename(folder), JSON.stringify(row, rounded));
    rows.push(row);
  }
  rmSync(scratch, { recursive: true });
  console.log(`${basename(folder)}: ${summarise(rows)}`);
  everyRow.push(...rows);
}
console.log(`In all: ${summarise(everyRow)}`);
