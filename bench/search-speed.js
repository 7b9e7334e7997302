// Time and memory of search on a real repository, beside bm25s. See docs/search.md.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../dist/cli/terminal.js";

const USAGE = "Usage: npm run bench -- search-speed CLONE [--python PYTHON_WITH_BM25S]";
const QUERIES = [
  "matrix multiplication should fail if one argument is not a matrix",
  "parse an expression from a string",
  "where are errors printed",
  "`simplify()` raises TypeError when the cache is cleared\nIt worked before the default settings were read from a file.",
];

const { values: options, positionals } = parseArgs({ allowPositionals: true, options: { python: { type: "string" } } });
if (positionals.length !== 1) {
  console.error(USAGE);
  process.exit(64);
}
const scratch = mkdtempSync(join(tmpdir(), "repopilot-bench-"));
const run = (program, args, more) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28, ...more });

const envOf = (home) => ({ ...process.env, REPOPILOT_HOME: home, REPOPILOT_DATABASE_URL: "" });
const script = (path) => join(import.meta.dirname, path);

function search(folder) {
  const env = envOf(`${folder}-home`);
  return JSON.parse(run(process.execPath, [script("search/one-process.js"), folder, ...QUERIES], { env }));
}

/** The CPU time is of the command and all that it starts, so it holds on a busy machine. */
function timed(command, more) {
  const start = performance.now();
  const times = run("sh", ["-c", '"$@" >/dev/null 2>&1 && times', "sh", ...command], more).split("\n")[1];
  const cpuMs = [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + 60_000 * m + 1000 * s, 0);
  return { ms: performance.now() - start, cpuMs };
}

function command(cwd) {
  const env = envOf(`${cwd}-command-home`);
  return timed([process.execPath, script("../bin/repopilot.js"), "search", QUERIES[0]], { cwd, env });
}

function bm25s(cwd, paths) {
  return timed([options.python, script("search/bm25s_first_answer.py"), QUERIES[0]], { cwd, input: paths.join("\n") });
}

/** A repository of these files. With no history, it shows how cost grows with files alone. */
function repositoryOf(name, from, paths) {
  const cwd = join(scratch, name);
  for (const path of paths) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), readFileSync(join(from, path)));
  }
  const author = ["-c", "user.name=PreparedProject", "-c", "user.email=bench@example.com"];
  for (const args of [
    ["init", "-q"],
    ["add", "--all"],
    [...author, "commit", "-qm", "Start"],
  ])
    run("git", args, { cwd });
  return cwd;
}

try {
  const clone = join(scratch, "clone");
  run("git", ["clone", "--quiet", "--shared", resolve(positionals[0]), clone]);
  // Until git has seen a new clone's files a second later, every `git status` reads them all.
  await new Promise((done) => setTimeout(done, 1100));
  run("git", ["status"], { cwd: clone });
  const [first, again] = [command(clone), command(clone)];
  const cold = search(clone);
  const reference = options.python && bm25s(clone, cold.paths);
  const stored = search(clone);
  const tenth = search(
    repositoryOf(
      "tenth",
      clone,
      cold.paths.filter((_, at) => at % 10 === 0),
    ),
  );
  const whole = search(repositoryOf("whole", clone, cold.paths));
  const cost = ({ ms, cpuMs }) => `${ms.toFixed(0)} ms (${cpuMs.toFixed(0)} ms of CPU)`;
  const ratio = (a, b) => `${(a / b).toFixed(2)}×`;
  const beside = (theirs) =>
    `${cost(theirs)}; ours is ${ratio(first.ms, theirs.ms)} (${ratio(first.cpuMs, theirs.cpuMs)})`;
  const growth = (of) => ratio(of(whole), of(tenth));
  const [cpu, warm, memory] = [(each) => each.cpuMs, (each) => each.warm.cpuMs, (each) => each.megabytes].map(growth);
  console.log(
    table([
      ["Files", String(cold.paths.length)],
      ["First answer, empty store", cost(first)],
      ["bm25s, same files", reference ? beside(reference) : "not run"],
      ["First answer, new process", cost(again)],
      ["Warm query, median", cost(cold.warm)],
      ["Warm query that must parse its files", cost(cold.unseen)],
      ["Query after one edit", cost(cold.edit)],
      ["Peak memory", `${cold.megabytes.toFixed(0)} MB indexing, ${stored.megabytes.toFixed(0)} MB searching`],
      ["At ten times the files", `CPU ${cpu}, warm query ${warm}, memory ${memory}`],
    ]),
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
