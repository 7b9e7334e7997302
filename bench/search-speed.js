// Time and memory of search on a real repository, beside bm25s. See docs/search.md.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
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

function search(folder) {
  const env = { ...process.env, REPOPILOT_HOME: `${folder}-home`, REPOPILOT_DATABASE_URL: "" };
  return JSON.parse(
    run(process.execPath, [fileURLToPath(import.meta.resolve("./search/one-process.js")), folder, ...QUERIES], { env }),
  );
}

function bm25s(cwd, paths) {
  const start = performance.now();
  const script = join(import.meta.dirname, "search/bm25s_first_answer.py");
  run(options.python, [script, QUERIES[0]], { cwd, input: paths.join("\n") });
  return performance.now() - start;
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
  const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
  const growth = (key) => `${(whole[key] / tenth[key]).toFixed(1)}×`;
  console.log(
    table([
      ["Files", String(cold.paths.length)],
      ["First answer, empty store", `${seconds(cold.ms)} (${seconds(cold.cpuMs)} of CPU)`],
      [
        "bm25s, same files",
        reference ? `${seconds(reference)}; ours is ${(cold.ms / reference).toFixed(1)}×` : "not run",
      ],
      ["First answer, new process", `${seconds(stored.ms)} (${seconds(stored.cpuMs)} of CPU)`],
      ["Warm query, median", `${cold.warmMs.toFixed(0)} ms`],
      [
        "Query after one edit",
        `${cold.editMs.toFixed(0)} ms, ${((100 * cold.editMs) / cold.ms).toFixed(1)}% of the first`,
      ],
      ["Peak memory", `${cold.megabytes.toFixed(0)} MB indexing, ${stored.megabytes.toFixed(0)} MB searching`],
      [
        "At ten times the files",
        `CPU ${growth("cpuMs")}, warm query ${growth("warmMs")}, memory ${growth("megabytes")}`,
      ],
    ]),
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
