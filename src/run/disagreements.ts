// The inputs on which a tournament's passing arms disagree with its winner. They are for the reviewer, and rank nothing.
import { unique } from "../core/collections.js";
import type { Tournament } from "../core/run.js";
import { changedFiles } from "../patch/changed-files.js";
import { prepareBase } from "../proof/prepare.js";
import { rolesByPath } from "../proof/roles.js";
import { entrantsOf, passes } from "./ranking.js";
import { patchedTree, type Workspace } from "./step.js";

const VARYING_SECONDS = 4;

export async function withDisagreements(workspace: Workspace, tournament: Tournament): Promise<Tournament> {
  const passing = entrantsOf(tournament.arms).filter(passes);
  const winner = passing.find(({ name }) => name === tournament.winner);
  if (!winner || passing.length < 2) return tournament;
  const { compareBehaviour } = await import("../proof/deep/behaviour/behaviour.js");
  const paths = unique(passing.flatMap(({ draft }) => draft.changed_files));
  const prepared = await prepareBase(await workspace.proofContext(), workspace.base, paths);
  const [roleOf, before] = [
    rolesByPath(prepared.project),
    { prepared, tree: await patchedTree(workspace, winner.draft) },
  ];
  const arms = [...tournament.arms];
  for (const rival of passing.filter((each) => each !== winner)) {
    workspace.progress(`Looking for inputs on which ${rival.name} disagrees with ${winner.name}`);
    const after = { prepared, tree: await patchedTree(workspace, rival.draft) };
    const changed = (await changedFiles(workspace.trees, before.tree, after.tree)).filter(
      ({ path }) => roleOf(path) === "source",
    );
    const { differences } = await compareBehaviour({ before, after, changed, seconds: VARYING_SECONDS });
    const index = arms.findIndex(({ name }) => name === rival.name);
    arms[index] = { name: rival.name, ...arms[index], differences };
  }
  return { ...tournament, arms };
}
