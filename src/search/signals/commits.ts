// What the messages of earlier commits say of the files that they touched.
import { firstLine } from "../../core/text.js";
import { changesOf } from "../changes.js";
import type { CodeIndex } from "../code-index.js";
import type { History } from "../history.js";
import { countHolders, eachPosting } from "../postings.js";
import type { Query } from "../query.js";
import { add, rarity, type Signal, saturated, scaled } from "./signal.js";

const SIMILAR_COMMITS = 30;

function similarCommits({ commits, postings, lengths }: History, query: Query): { at: number; score: number }[] {
  const averageLength = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
  const scores = new Float64Array(commits.length);
  for (const { term, weight } of query.terms) {
    const worth = weight * rarity(countHolders(postings, term), commits.length);
    eachPosting(postings, term, (at, count) =>
      add(scores, at, worth * saturated(count, (lengths[at] ?? 0) / averageLength)),
    );
  }
  const least =
    scores
      .filter((score) => score > 0)
      .sort()
      .at(-SIMILAR_COMMITS) ?? 0;
  const similar: { at: number; score: number }[] = [];
  scores.forEach((score, at) => {
    if (score > 0 && score >= least) similar.push({ at, score });
  });
  return similar.sort((a, b) => b.score - a.score).slice(0, SIMILAR_COMMITS);
}

/** The commits whose messages are most like the query each vote for their files. */
export function historySignal(index: CodeIndex, query: Query): Signal {
  const { touched, shares } = changesOf(index);
  const similar = similarCommits(index.history, query);
  const scores = new Float64Array(index.files.length);
  for (const { at, score } of similar) {
    for (const { id } of touched[at] ?? []) add(scores, id, score ** 2 * (shares[at] ?? 0));
  }
  return {
    files: scaled(index, scores),
    reason({ file }) {
      const nearest = similar.find(({ at }) => touched[at]?.some(({ id }) => id === file.id));
      const commit = nearest && index.history.commits[nearest.at];
      return commit && `changed by a similar commit, ${commit.oid.slice(0, 8)} "${firstLine(commit.message, 60)}"`;
    },
  };
}

/** BM25 of the title, over all the messages of a file's commits taken as one text. */
export function messageSignal(index: CodeIndex, query: Query): Signal {
  const { touched, shares, commitsOf } = changesOf(index);
  const { commits, postings } = index.history;
  const average =
    index.source.reduce((sum, { id }) => sum + (commitsOf[id]?.length ?? 0), 0) / index.source.length || 1;
  const scores = new Float64Array(index.files.length);
  for (const { term } of query.terms.filter(({ inTitle }) => inTitle)) {
    const counts = new Map<number, number>();
    eachPosting(postings, term, (at) => {
      for (const { id } of touched[at] ?? []) counts.set(id, (counts.get(id) ?? 0) + (shares[at] ?? 0));
    });
    const worth = rarity(countHolders(postings, term), commits.length);
    for (const [id, count] of counts) {
      add(scores, id, worth * saturated(count, (commitsOf[id]?.length ?? 0) / average, 1.2, 0.5));
    }
  }
  return { files: scaled(index, scores), reason: () => undefined };
}
