// How often search puts all the files that a real fix changed in its top 1 and top 5. See docs/search.md.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { openEmbedding } from "../dist/app/embeddings.js";
import { indexingOf, indexOfTree } from "../dist/app/warm-index.js";
import { openTrees } from "../dist/app/workspace.js";
import { table } from "../dist/cli/terminal.js";
import { groupBy } from "../dist/core/collections.js";
import { sha256 } from "../dist/core/hash.js";
import { embedIndex } from "../dist/search/embeddings/vectors.js";
import { rankBy, WEIGHTS } from "../dist/search/rank.js";
import { rankFor } from "../dist/search/retriever.js";
import { plainBm25 } from "./search/plain-bm25.js";

const USAGE = `Usage: npm run bench -- localisation TASKS.jsonl CLONES [--only REGEX] [--embeddings] [--save FILE]
A task is {"id", "set", "repo", "commit", "task", "files"}, and its clone is CLONES/<repo>.
  --only        tasks whose ID matches
  --embeddings  also embed each task's source files, which is slow
  --save        write each task's ranks and signal values as JSON, for fitting weights`;
const SAVED_FILES = 150;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string" }, embeddings: { type: "boolean" }, save: { type: "string" } },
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

  const filesOf = (each, limit) => each.best({ limit, oneEachFile: true }).map(({ file }) => file);
  const topOf = (each) => filesOf(each, 5).map(({ path }) => path);
  const tops = { "plain BM25": (await bm25(index.source, task.task)).slice(0, 5), RepoPilot: topOf(ranking) };
  for (const name of Object.keys(WEIGHTS).filter((name) => name !== "meaning" || embedding)) {
    tops[`without ${name}`] = topOf(rankBy(index, ranking.signals, { ...WEIGHTS, [name]: 0 }));
  }
  const valuesOf = (id) => Object.fromEntries(ranking.signals.map(([name, { files }]) => [name, files[id]]));
  const saved = options.save ? filesOf(ranking, SAVED_FILES) : [];
  return { ...task, tops, candidates: saved.map(({ id, path, role }) => ({ path, role, signals: valuesOf(id) })) };
}

function accuracy(results, system) {
  const share = (k) => {
    const hits = results.filter(({ files, tops }) => files.every((path) => tops[system].slice(0, k).includes(path)));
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
  const rows = Object.keys(results[0]?.tops ?? {}).map((system) => [
    system,
    ...groups.map(([, members]) => accuracy(members, system)),
  ]);
  console.log(`\n${table([[title, ...groups.map(([name, members]) => `${name} (${members.length})`)], ...rows])}`);
}

const tasks = readFileSync(tasksFile, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter(({ id }) => new RegExp(options.only ?? "").test(id))
  // Neighbours in this order share most of their blobs.
  .sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
const app = await openApp({ folder: clones });
const results = [];
for (const [repo, ofRepo] of groupBy(tasks, ({ repo }) => repo)) {
  const trees = await openTrees(app, join(clones, repo));
  const bm25 = plainBm25(trees);
  for (const task of ofRepo) {
    results.push(await measure(app, trees, bm25, task));
    console.error(`${results.length} of ${tasks.length}: ${task.id}`);
  }
  await trees[Symbol.asyncDispose]();
}
await app[Symbol.asyncDispose]();

if (options.save) writeFileSync(options.save, JSON.stringify(results));
console.log("Acc@1 / Acc@5, in percent");
report("All tasks", results);
report("Tuning half", results.filter(isForTuning));
report(
  "Held-out half",
  results.filter((task) => !isForTuning(task)),
);
