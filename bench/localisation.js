// How often search puts all the files that a real fix changed in its top 1 and top 5. See docs/search.md.
import { parseArgs } from "node:util";
import { table } from "../dist/cli/terminal.js";
import { groupBy } from "../dist/core/collections.js";
import { WEIGHTS } from "../dist/search/scores.js";
import { accuracy, byLanguage, rankedBy, readLines, withSignals } from "./search/task-signals.js";

const USAGE = `Usage: npm run bench -- localisation TASKS.jsonl CLONES [--only REGEX] [--bm25] [--embeddings] [--cache FILE]
A task is {"id", "set", "repo", "commit", "task", "files"}, and its clone is CLONES/<repo>.
  --only        tasks whose ID matches
  --bm25        also rank the source files by plain BM25
  --embeddings  also embed each task's source files, which is slow
  --cache       keep each task's signals here and reuse them: to go on after a stop, or to try other weights`;

const [flag, text] = [{ type: "boolean" }, { type: "string" }];
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: text, bm25: flag, embeddings: flag, cache: text },
});
if (positionals.length !== 2) {
  console.error(USAGE);
  process.exit(64);
}
const [tasksFile, clones] = positionals;

const chosen = readLines(tasksFile)
  .filter(({ id }) => new RegExp(options.only ?? "").test(id))
  // Neighbours in this order share most of their blobs.
  .sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
const tasks = await withSignals(chosen, clones, options);

const systems = [
  ...(tasks.every(({ plain }) => plain) ? [["plain BM25", ({ plain }) => plain]] : []),
  ["RepoPilot", (task) => rankedBy(WEIGHTS, task)],
  ...Object.keys(WEIGHTS)
    .filter((name) => name !== "meaning" || options.embeddings)
    .map((name) => [`without ${name}`, (task) => rankedBy({ ...WEIGHTS, [name]: 0 }, task)]),
];
const groups = [...byLanguage(tasks), ...groupBy(tasks, ({ set }) => set)];
console.log(
  table([
    ["Acc@1 / Acc@5, in percent", ...groups.map(([name, members]) => `${name} (${members.length})`)],
    ...systems.map(([name, answer]) => [name, ...groups.map(([, members]) => accuracy(members, answer))]),
  ]),
);
