// How often search puts all the files that a real fix changed in its top 1 and top 5. See docs/search.md.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { openTrees } from "../dist/app/runs/workspace.js";
import { openEmbedding } from "../dist/app/search/embeddings.js";
import { indexingOf, indexOfTree } from "../dist/app/search/warm-index.js";
import { table } from "../dist/cli/terminal.js";
import { groupBy } from "../dist/core/collections.js";
import { sha256 } from "../dist/core/hash.js";
import { embedIndex } from "../dist/search/embeddings/vectors.js";
import { scoreOf, WEIGHTS } from "../dist/search/rank.js";
import { rankFor } from "../dist/search/retriever.js";
import { plainBm25 } from "./search/plain-bm25.js";

const USAGE = `Usage: npm run bench -- localisation TASKS.jsonl CLONES [--only REGEX] [--embeddings] [--cache FILE]
A task is {"id", "set", "repo", "commit", "task", "files"}, and its clone is CLONES/<repo>.
  --only        tasks whose ID matches
  --embeddings  also embed each task's source files, which is slow
  --cache       keep each task's signals here and reuse them: to go on after a stop, or to try other weights`;
/** An ablation reorders this many of the best files. */
const CANDIDATES = 150;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string" }, embeddings: { type: "boolean" }, cache: { type: "string" } },
});
if (positionals.length !== 2) {
  console.error(USAGE);
  process.exit(64);
}
const [tasksFile, clones] = positionals;

/** Weights are fitted on the tasks for which this is true, and on no others. */
const isForTuning = ({ id }) => Number.parseInt(sha256(id).slice(0, 2), 16) % 2 === 0;

async function measure(app, trees, bm25, task) {
  const index = await indexOfTree(app, trees, { tree: task.commit, head: task.commit });
  const embedding = options.embeddings ? openEmbedding(app, {}) : undefined;
  if (embedding) await embedIndex({ ...index, files: index.source }, embedding, indexingOf(app, trees));
  const { ranking, warnings } = await rankFor({ index, embedding: () => embedding, signal: app.signal }, task.task);
  if (warnings.length > 0) throw new Error(warnings[0].message);

  const signalsOf = (id) => Object.fromEntries(ranking.signals.map(([name, { files }]) => [name, files[id]]));
  const candidates = ranking
    .best({ limit: CANDIDATES, oneEachFile: true })
    .map(({ file: { id, path, role } }) => ({ path, role, signals: signalsOf(id) }));
  return { id: task.id, bm25: (await bm25(index.source, task.task)).slice(0, 5), candidates };
}

/** Each system's files for a task, the best first. */
function answersOf({ bm25, candidates }) {
  const rankedBy = (weights) =>
    candidates
      .map(({ path, role, signals }) => ({ path, score: scoreOf(role, (name) => signals[name], weights) }))
      .sort((a, b) => b.score - a.score)
      .map(({ path }) => path);
  const ablations = Object.keys(WEIGHTS)
    .filter((name) => name !== "meaning" || options.embeddings)
    .map((name) => [`without ${name}`, rankedBy({ ...WEIGHTS, [name]: 0 })]);
  return { "plain BM25": bm25, RepoPilot: rankedBy(WEIGHTS), ...Object.fromEntries(ablations) };
}

function accuracy(results, system) {
  const share = (k) => {
    const hits = results.filter(({ files, answers }) =>
      files.every((path) => answers[system].slice(0, k).includes(path)),
    );
    return ((100 * hits.length) / results.length).toFixed(1);
  };
  return `${share(1)} / ${share(5)}`;
}

function report(title, results) {
  const isPython = ({ files }) => files[0].endsWith(".py");
  const groups = [
    ["Python", results.filter(isPython)],
    ["other languages", results.filter((result) => !isPython(result))],
    ...groupBy(results, ({ set }) => set),
  ].filter(([, members]) => members.length > 0);
  const rows = Object.keys(results[0]?.answers ?? {}).map((system) => [
    system,
    ...groups.map(([, members]) => accuracy(members, system)),
  ]);
  console.log(`\n${table([[title, ...groups.map(([name, members]) => `${name} (${members.length})`)], ...rows])}`);
}

function readLines(file) {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.trim() !== "").map((line) => JSON.parse(line.trim()));
}

const tasks = readLines(tasksFile)
  .filter(({ id }) => new RegExp(options.only ?? "").test(id))
  // Neighbours in this order share most of their blobs.
  .sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
const cached = options.cache && existsSync(options.cache) ? readLines(options.cache) : [];
const measured = new Map(cached.map((each) => [each.id, each]));
const unmeasured = tasks.filter(({ id }) => !measured.has(id));
const app = await openApp({ folder: clones });
for (const [repo, ofRepo] of groupBy(unmeasured, ({ repo }) => repo)) {
  const trees = await openTrees(app, join(clones, repo));
  const bm25 = plainBm25(trees);
  for (const task of ofRepo) {
    measured.set(task.id, await measure(app, trees, bm25, task));
    if (options.cache) appendFileSync(options.cache, `${JSON.stringify(measured.get(task.id))}\n`);
    console.error(task.id);
  }
  await trees[Symbol.asyncDispose]();
}
await app[Symbol.asyncDispose]();

const results = tasks.map((task) => ({ ...task, answers: answersOf(measured.get(task.id)) }));
console.log("Acc@1 / Acc@5, in percent");
report("All tasks", results);
report("Tuning half", results.filter(isForTuning));
report(
  "Held-out half",
  results.filter((task) => !isForTuning(task)),
);
