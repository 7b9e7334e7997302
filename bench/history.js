// Replays a clone's commits through `verify`, and tabulates the verdicts and their reasons.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BIN } from "./support/timing.js";

const USAGE = `Usage: npm run bench -- history CLONE... [--last N | --commits A,B] [--results FILE] [--again] [-- VERIFY_FLAGS]

  --last N        the last N commits that are not merges (default 25; 0 only prints the table)
  --commits A,B   these commits instead
  --results FILE  where each result is appended, so that a stopped run goes on (default history.jsonl)
  --again         also replay the commits that have a result; the latest counts`;
const VERDICTS = [
  "PASS",
  "PASS_WITH_PRE_EXISTING_FAILURES",
  "NO_REGRESSION",
  "NEEDS_REVIEW",
  "FAIL",
  "INCONCLUSIVE",
  "REFUSED",
  "ERROR",
];

const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
const { values, positionals } = parseArgs({
  args: process.argv.slice(2, end),
  allowPositionals: true,
  options: {
    last: { type: "string", default: "25" },
    commits: { type: "string" },
    results: { type: "string", default: "history.jsonl" },
    again: { type: "boolean" },
    help: { type: "boolean" },
  },
});
if (values.help || positionals.length === 0 || !/^\d+$/.test(values.last)) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 64);
}

/** The oldest first, so that each commit's suite is the next one's baseline. */
function commitsOf(clone) {
  const which = values.commits
    ? ["--no-walk=unsorted", "--end-of-options", ...values.commits.split(",")]
    : ["--no-merges", "--min-parents=1", "--reverse", `--max-count=${values.last}`];
  const log = execFileSync("git", ["-C", clone, "log", "--format=%H %s", ...which], { encoding: "utf8" });
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, commit, subject]) => ({ commit, subject }));
}

/** The latest result for each commit. */
function savedResults() {
  const lines = existsSync(values.results) ? readFileSync(values.results, "utf8").split("\n").filter(Boolean) : [];
  return new Map(lines.map((line) => JSON.parse(line)).map((result) => [result.commit, result]));
}

function replay(clone, commit) {
  const started = performance.now();
  const args = [BIN, "verify", commit, "-C", clone, "--json", ...process.argv.slice(end + 1)];
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  if (status === null || status > 4) {
    return { verdict: "ERROR", reasons: [{ code: `exit-${status}`, message: stderr.slice(-500) }], seconds };
  }
  const { verdict, reasons, warnings, tests } = JSON.parse(stdout);
  return { verdict, reasons, warnings, fixed: tests.fixed.length, passed: tests.passed_count, seconds };
}

function printTable(results) {
  const shown = VERDICTS.filter((verdict) => results.some((result) => result.verdict === verdict));
  const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
  row(["Project", "Commits", ...shown]);
  row(["---", "---", ...shown.map(() => "---")]);
  for (const project of new Set(results.map((result) => result.project))) {
    const own = results.filter((result) => result.project === project);
    row([project, own.length, ...shown.map((verdict) => own.filter((result) => result.verdict === verdict).length)]);
  }
  for (const { project, commit, subject, verdict, reasons } of results.filter((result) => result.reasons.length > 0)) {
    console.log(`\n${project} ${commit.slice(0, 8)} ${verdict}: ${subject}`);
    for (const { code, message } of reasons) console.log(`  ${code}: ${message.replace(/\s+/g, " ").slice(0, 240)}`);
  }
}

const clones = positionals.map((path) => resolve(path));
for (const clone of clones) {
  const saved = savedResults();
  for (const { commit, subject } of commitsOf(clone).filter((each) => values.again || !saved.has(each.commit))) {
    const result = { project: basename(clone), commit, subject, ...replay(clone, commit) };
    appendFileSync(values.results, `${JSON.stringify(result)}\n`);
    console.error(`${result.project} ${commit.slice(0, 8)} ${result.verdict} (${result.seconds} s)`);
  }
}
printTable([...savedResults().values()].filter(({ project }) => clones.some((clone) => basename(clone) === project)));
