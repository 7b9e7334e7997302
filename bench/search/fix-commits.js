// Turns a repository's fix commits into tasks: the message is the query, and the source that changed is the answer.
import { execFileSync } from "node:child_process";
import { roleOf, whyLeftOut } from "../../dist/search/roles.js";
import { languageOf } from "../../dist/syntax/parse.js";

const MAX_COMMITS = 3000;
const MAX_FILES = 4;
const MAX_EXAMPLE_LINES = 25;
/** The tasks of one stretch share the commit before it, and so one index. */
const STRETCH = 60;
const STRETCHES = 2;

const FIX = /\b(fix(e[sd])?|bug|close[sd]?|resolve[sd]?|crash|regression|incorrect|wrong|fail(s|ure)?|error|issue)\b/i;
const CHORE =
  /\b(typos?|lint|flake8|clippy|docs?|docstrings?|comments?|spelling|warnings?|revert|tests?|ci|style|typing)\b/i;
/** A report has no `scope:` before its title, and no trailers. */
const GIVEAWAYS = /^(\[.*?\]|[\w/.,()!-]+:) *|\n[\w-]+-by:.*/gi;

const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });

/** Newest first. A merge counts as one change, with its own message. */
function commitsIn(clone) {
  const form = ["--first-parent", "--no-renames", "--name-only", "--format=%x00%H%x01%B%x01"];
  const records = git(clone, "log", ...form, `--max-count=${MAX_COMMITS}`).split("\0");
  return records.slice(1).map((record) => {
    const [oid, message, listing] = record.split("\x01");
    const paths = listing.split("\n").filter((path) => languageOf(path) && !whyLeftOut(path));
    const [files, tests] = ["source", "test"].map((role) => paths.filter((path) => roleOf(path) === role));
    return { oid, message: message.replace(/^Merge pull request.*\s*/, ""), files, tests };
  });
}

function isFix({ message, files, tests }) {
  const [title] = message.split("\n");
  const isTold = message.split(/\s+/).length >= 6 && !CHORE.test(title) && !title.startsWith("Merge");
  return isTold && (FIX.test(message) || tests.length > 0) && files.length > 0 && files.length <= MAX_FILES;
}

/** The lines that the commit added to its tests stand in for the example that a report would paste. */
function reportOf(clone, { oid, message, tests }) {
  const diff = tests.length > 0 ? git(clone, "diff", "--unified=0", `${oid}^`, oid, "--", ...tests) : "";
  const added = diff.split("\n").filter((line) => /^\+[^+]/.test(line) && !/test|assert/i.test(line.split("(")[0]));
  const example = added.slice(0, MAX_EXAMPLE_LINES).map((line) => line.slice(1, 200));
  return [message.replace(GIVEAWAYS, "").trim(), ...(example.length > 0 ? ["```", ...example, "```"] : [])].join("\n");
}

/** Stretches of tasks, spread over the history. A task's `commit` is older than its fix. */
export function fixCommitTasks(clone) {
  // The first commits have too little history before them.
  const fixes = commitsIn(clone).slice(0, -100).filter(isFix);
  const step = Math.max(STRETCH, Math.floor(fixes.length / STRETCHES));
  const runs = Array.from({ length: STRETCHES }, (_, at) => fixes.slice(at * step, at * step + STRETCH));
  return runs.flatMap((run) => {
    if (run.length === 0) return [];
    const commit = git(clone, "rev-parse", `${run.at(-1).oid}^`).trim();
    const present = new Set(git(clone, "ls-tree", "-r", "-z", "--name-only", commit).split("\0"));
    return run
      .filter(({ files }) => files.every((path) => present.has(path)))
      .map((fix) => ({ id: fix.oid, commit, task: reportOf(clone, fix), files: fix.files }));
  });
}
