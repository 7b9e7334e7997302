// Fits the weights of search's signals on the fix commits of some repositories. See docs/search.md.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../dist/cli/terminal.js";
import { WEIGHTS } from "../dist/search/scores.js";
import { fitWeights } from "./search/fit.js";
import { fixCommitTasks } from "./search/fix-commits.js";
import { accuracy, byLanguage, rankedBy, withSignals } from "./search/task-signals.js";

const USAGE = `Usage: npm run bench -- search-weights CLONES REPO REPO REPO... [--cache FILE]
Each clone is CLONES/<repo>. Leave out every repository on which accuracy will be measured.
  --cache  keep each task's signals here and reuse them`;
const FOLDS = 3;
/** Commit messages hold hardly any tracebacks, and nothing is embedded here. */
const GUESSED = ["traceback", "meaning"];

const { values: options, positionals } = parseArgs({ allowPositionals: true, options: { cache: { type: "string" } } });
const [clones, ...repos] = positionals;
if (repos.length < FOLDS) {
  console.error(USAGE);
  process.exit(64);
}

const mined = repos.flatMap((repo) => fixCommitTasks(join(clones, repo)).map((task) => ({ ...task, repo })));
const tasks = await withSignals(mined, clones, options);
const names = Object.keys(WEIGHTS).filter((name) => !GUESSED.includes(name));
const foldOf = ({ repo }) => repos.indexOf(repo) % FOLDS;
const fitWithout = (fold) =>
  fitWeights(
    tasks.filter((task) => foldOf(task) !== fold),
    names,
  );
const leftOut = Array.from({ length: FOLDS }, (_, fold) => fitWithout(fold));

const systems = [
  ["today's weights", (task) => rankedBy(WEIGHTS, task)],
  ["fitted on other repositories", (task) => rankedBy(leftOut[foldOf(task)], task)],
];
const groups = [["all", tasks], ...byLanguage(tasks)];
console.log(
  table([
    ["Acc@1 / Acc@5, in percent", ...groups.map(([name, members]) => `${name} (${members.length})`)],
    ...systems.map(([name, answer]) => [name, ...groups.map(([, members]) => accuracy(members, answer))]),
  ]),
);
console.log("Fitted on all:", fitWeights(tasks, names));
