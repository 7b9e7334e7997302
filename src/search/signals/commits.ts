// The files that earlier commits with a similar message touched.
import { firstLine } from "../../core/text.js";
import type { CodeIndex } from "../code-index.js";
import type { Commit } from "../history.js";
import type { IndexedFile } from "../indexed-file.js";
import { eachPosting } from "../postings.js";
import type { Query } from "../query.js";
import { filesCalled } from "../references.js";
import { add, countSource, raise, rarity, type Signal, saturated, scaled } from "./signal.js";

const SIMILAR_COMMITS = 30;

function similarCommits({ history }: CodeIndex, query: Query): { commit: Commit; score: number }[] {
  const { commits, postings, lengths } = history;
  const averageLength = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
  const scores = new Float64Array(commits.length);
  for (const { term, weight } of query.terms) {
    let holders = 0;
    eachPosting(postings, term, () => holders++);
    const worth = weight * rarity(holders, commits.length);
    eachPosting(postings, term, (at, count) =>
      add(scores, at, worth * saturated(count, (lengths[at] ?? 0) / averageLength)),
    );
  }
  const least = scores.toSorted().at(-SIMILAR_COMMITS) ?? 0;
  return commits
    .map((commit, at) => ({ commit, score: scores[at] ?? 0 }))
    .filter(({ score }) => score > 0 && score >= least)
    .sort((a, b) => b.score - a.score)
    .slice(0, SIMILAR_COMMITS);
}

/** A file that has since moved is known by the end of its path, if no other shares it. */
function touchedBy(index: CodeIndex, { paths }: Commit): IndexedFile[] {
  return paths.map((path) => filesCalled(index, path)).flatMap((files) => (files.length === 1 ? files : []));
}

export function historySignal(index: CodeIndex, query: Query): Signal {
  const scores = new Float64Array(index.files.length);
  const nearest = new Map<IndexedFile, Commit>();
  for (const { commit, score } of similarCommits(index, query)) {
    const touched = touchedBy(index, commit);
    for (const file of touched) {
      raise(scores, file.id, score / Math.sqrt(Math.max(1, countSource(touched))));
      if (!nearest.has(file)) nearest.set(file, commit);
    }
  }
  return {
    files: scaled(index, scores),
    reason({ file }) {
      const commit = nearest.get(file);
      return commit && `changed by a similar commit, ${commit.oid.slice(0, 8)} "${firstLine(commit.message, 60)}"`;
    },
  };
}
