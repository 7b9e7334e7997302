// What each signal makes of a task's best files, so that weights can be tried on them in an instant.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openApp } from "../../dist/app/app.js";
import { openTrees } from "../../dist/app/runs/workspace.js";
import { openEmbedding } from "../../dist/app/search/embeddings.js";
import { indexingOf, indexOfTree } from "../../dist/app/search/warm-index.js";
import { groupBy } from "../../dist/core/collections.js";
import { embedFiles } from "../../dist/search/embeddings/vectors.js";
import { parserOf } from "../../dist/search/parsing.js";
import { rankFor } from "../../dist/search/retriever.js";
import { ROLE_WEIGHTS } from "../../dist/search/scores.js";
import { plainBm25 } from "./plain-bm25.js";

const CANDIDATES = 60;

export function readLines(file) {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.trim() !== "").map((line) => JSON.parse(line.trim()));
}

async function candidatesFor(app, trees, index, { task }, embeds) {
  const indexing = indexingOf(app, trees);
  const parse = parserOf(index, indexing);
  const embedding = embeds ? openEmbedding(app, {}) : undefined;
  if (embedding) await embedFiles(await parse(index.source), embedding, indexing);
  const { ranking, warnings } = await rankFor({ index, parse, embedding: () => embedding, signal: app.signal }, task);
  if (warnings.length > 0) throw new Error(warnings[0].message);
  return ranking.files.slice(0, CANDIDATES).map(({ id, path, role }) => {
    const values = ranking.signals.map(([name, { files }]) => [name, Number(files[id].toFixed(4))]);
    return { path, role, signals: Object.fromEntries(values) };
  });
}

/** The tasks, each with its `candidates` in search's order. `cache` is a file that keeps them. */
export async function withSignals(tasks, clones, { cache, embeddings, bm25 }) {
  const measured = new Map((cache && existsSync(cache) ? readLines(cache) : []).map((each) => [each.id, each]));
  const unmeasured = tasks.filter(({ id }) => !measured.has(id));
  const app = await openApp({ folder: clones });
  for (const [repo, ofRepo] of groupBy(unmeasured, ({ repo }) => repo)) {
    const trees = await openTrees(app, join(clones, repo));
    const baseline = plainBm25(trees);
    for (const [commit, ofCommit] of groupBy(ofRepo, ({ commit }) => commit)) {
      const index = await indexOfTree(app, trees, { tree: commit, head: commit });
      for (const task of ofCommit) {
        const candidates = await candidatesFor(app, trees, index, task, embeddings);
        const plain = bm25 ? (await baseline(index.source, task.task)).slice(0, 5) : undefined;
        measured.set(task.id, { id: task.id, candidates, plain });
        if (cache) appendFileSync(cache, `${JSON.stringify(measured.get(task.id))}\n`);
      }
    }
    await trees[Symbol.asyncDispose]();
    console.error(repo);
  }
  await app[Symbol.asyncDispose]();
  return tasks.map((task) => ({ ...task, ...measured.get(task.id) }));
}

/** A task's candidates under other weights, the best first. */
export function rankedBy(weights, { candidates }) {
  const terms = Object.entries(weights);
  const scoreOf = ({ role, signals }) =>
    ROLE_WEIGHTS[role] * terms.reduce((sum, [name, weight]) => sum + weight * signals[name], 0);
  return candidates
    .map((candidate) => ({ path: candidate.path, score: scoreOf(candidate) }))
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}

/** The percentages of tasks with all their files in the top 1 and the top 5 of `answer(task)`. */
export function accuracy(tasks, answer) {
  const depths = tasks.map((task) => {
    const paths = answer(task);
    return Math.max(...task.files.map((path) => paths.indexOf(path) + 1 || Infinity));
  });
  const share = (k) => ((100 * depths.filter((depth) => depth <= k).length) / tasks.length).toFixed(1);
  return `${share(1)} / ${share(5)}`;
}

export function byLanguage(tasks) {
  return [...groupBy(tasks, ({ files }) => (files[0].endsWith(".py") ? "Python" : "other languages"))];
}
