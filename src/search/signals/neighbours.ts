// The files that the best matches lead to. `leaders` come best first.
import { posix } from "node:path";
import { changesOf } from "../changes.js";
import type { CodeIndex } from "../code-index.js";
import { moduleOf } from "../import-graph.js";
import type { IndexedFile } from "../indexed-file.js";
import { holds } from "../postings.js";
import { termsIn } from "../terms.js";
import { add, type Signal, scaled } from "./signal.js";

/** As if each leader had this many more commits, since one or two show no habit. */
const DOUBT_IN_COMMITS = 3;

/** The files that are often changed with the leaders. */
export function changedWithSignal(index: CodeIndex, leaders: readonly IndexedFile[]): Signal {
  const { touched, shares, commitsOf } = changesOf(index);
  const byLeader = leaders.map((leader, rank) => {
    const commits = commitsOf[leader.id] ?? [];
    const worth = 1 / (rank + 1) / (commits.length + DOUBT_IN_COMMITS);
    const scores = new Float64Array(index.files.length);
    for (const at of commits) {
      for (const { id } of touched[at] ?? []) if (id !== leader.id) add(scores, id, worth * Math.sqrt(shares[at] ?? 0));
    }
    return { leader, scores };
  });
  const sums = index.files.map(({ id }) => byLeader.reduce((sum, { scores }) => sum + (scores[id] ?? 0), 0));
  return {
    files: scaled(index, new Float64Array(sums)),
    reason({ file: { id } }) {
      const [closest] = byLeader.toSorted((a, b) => (b.scores[id] ?? 0) - (a.scores[id] ?? 0));
      return `changed with ${closest?.leader.path}`;
    },
  };
}

/** The term of the name by which other code knows a file. */
function ownTermOf({ path }: { path: string }): number {
  const name = posix.parse(path.endsWith(".go") ? path : moduleOf(path)).name;
  return termsIn(name.replace(/\W/g, "_")).at(-1) ?? 0;
}

/** The candidates whose names the leaders hold, as an import or a use does. A name that many files hold says little. */
export function namedBySignal(
  index: CodeIndex,
  leaders: readonly IndexedFile[],
  candidates: readonly IndexedFile[],
): Signal {
  const scores = new Float64Array(index.files.length);
  const namers = new Map<number, IndexedFile>();
  for (const file of candidates) {
    const term = ownTermOf(file);
    const naming = leaders.filter((leader) => leader !== file && holds(leader.postings, term));
    if (!naming[0]) continue;
    namers.set(file.id, naming[0]);
    const votes = naming.reduce((sum, leader) => sum + 1 / (leaders.indexOf(leader) + 1), 0);
    scores[file.id] = votes / Math.sqrt(1 + index.sourceHolders(term));
  }
  return { files: scaled(index, scores), reason: ({ file }) => `named in ${namers.get(file.id)?.path}` };
}
