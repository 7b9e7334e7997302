// The two ends of `verify --pr`: getting the pull request's code, and posting the report.
import { UserError } from "../../core/errors.js";
import { head } from "../../core/fit.js";
import type { Base } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { ifRefused } from "../../git/git.js";
import { fetchCommits, packMissing } from "../../git/remotes.js";
import type { Trees } from "../../git/trees.js";
import type { Repository } from "../../github/references.js";
import type { App } from "../app.js";
import { connect, githubRemotes, locate } from "./connect.js";
import { commentOnIssue, MAX_BODY_CHARACTERS } from "./issues.js";
import { readPull } from "./pulls.js";

export interface PullRequest extends Repository {
  number: number;
  fetchUrl: string;
  baseCommit: string;
  headCommit: string;
}

const nameOf = ({ owner, repo }: Repository) => `${owner}/${repo}`.toLowerCase();

/** With `toComment`, a missing token is reported now, not after the tests have run. */
export async function findPull(app: App, reference: string, toComment = false): Promise<PullRequest> {
  if (toComment) connect(app).requireToken();
  const place = await locate(app, reference);
  const { pull, cloneUrl } = await readPull(app, { ...place, pull_number: place.number });
  // The user's own remote is the address that their credentials work for.
  const remote = (await githubRemotes(app)).find(({ repository }) => nameOf(repository) === nameOf(place));
  return { ...place, fetchUrl: remote?.url ?? cloneUrl, baseCommit: pull.base_sha, headCommit: pull.head_sha };
}

/** Puts the pull request in `trees`. What the checkout lacks of the merge base goes in the store, for later commands. */
export async function fetchPull(
  app: App,
  trees: Trees,
  pull: PullRequest,
): Promise<{ base: Base; tree: string; title: string }> {
  const name = `${pull.owner}/${pull.repo}#${pull.number}`;
  const ends = [pull.baseCommit, pull.headCommit];
  app.progress(`Fetching ${name}`);
  await fetchCommits(trees, pull.fetchUrl, ends, app.signal);
  const commit = await trees.gitText(["merge-base", ...ends]).catch(ifRefused);
  if (!commit) throw new UserError("no-base", `${name} shares no history with its base branch.`, "Rebase it.");
  const pack = await packMissing(trees, commit);
  return {
    base: { commit, pack_sha256: pack && (await app.store.blobs.put(pack)) },
    tree: await trees.treeOf(pull.headCommit),
    title: `${name} at ${pull.headCommit.slice(0, 12)}`,
  };
}

/** Posts one comment, and returns its address. */
export async function commentOnPull(app: App, pull: PullRequest, report: string): Promise<string> {
  const text = redact(report).trimEnd();
  // At a line's end, so that no code span is left open.
  const kept =
    text.length > MAX_BODY_CHARACTERS - 200 ? head(text, MAX_BODY_CHARACTERS - 200).replace(/.*$/, "") : text;
  const cut = kept === text ? "" : " The report is cut to fit a comment.";
  const body = `${kept}\n\nJudged at ${pull.headCommit}.${cut}\n`;
  return (await commentOnIssue(app, { owner: pull.owner, repo: pull.repo, issue_number: pull.number, body })).url;
}
