// What `verify` is asked to judge, and against what.
import { CONFIG_FILES } from "../../core/config.js";
import { type Notice, UserError } from "../../core/errors.js";
import type { Base, Subject } from "../../core/run.js";
import { plural } from "../../core/text.js";
import { commitsBehind, mergeBase, parentOf, resolveCommit, uncommittedPaths } from "../../git/checkout.js";
import { mergedTree } from "../../git/merge.js";
import type { Trees } from "../../git/trees.js";
import { snapshotIndex } from "../../git/working-tree.js";
import type { App } from "../app.js";
import type { PullRequest } from "../github/pull-proof.js";
import { currentTrees, treeOfBase } from "../runs/workspace.js";

/** With no `revision`, `patch`, `pull` or `staged`, the files are judged as they are. */
export interface SubjectRequest {
  /** A commit, or a range. */
  revision?: string;
  patch?: Buffer;
  /** Judged against its merge base. */
  pull?: PullRequest;
  staged?: boolean;
  /** What `patch` is against; or the branch from whose merge base the files, the index or a commit are judged. */
  base?: string;
  /** Judge what merging into the base's branch would give. */
  merge?: boolean;
  /** In place of HEAD, for the files as they are or for a patch. */
  pinned?: Base;
}

export interface FoundSubject {
  base: Base;
  subject: Subject;
  /** The patched tree. A patch that was given as text has none yet. */
  tree?: string;
}

interface Tip {
  name: string;
  commit: string;
  tree: string;
}

const usage = (message: string, hint: string) => new UserError("bad-usage", message, hint);
const named = (name: string, commit: string) =>
  commit.startsWith(name) ? name.slice(0, 8) : `${name} (${commit.slice(0, 8)})`;

/** `A..B` and `A...B` have a start, and a side that is left out is HEAD. */
function rangeOf(revision: string): { start?: string; dots?: string; end: string } {
  const [, left, dots, right] = /^(.*?)(\.\.\.?)(.*)$/.exec(revision) ?? [];
  return dots ? { start: left || "HEAD", dots, end: right || "HEAD" } : { end: revision };
}

function checkRequest({ patch, pull, revision, staged, base, merge }: SubjectRequest): void {
  if ([patch, pull, revision, staged || undefined].filter((source) => source !== undefined).length > 1)
    throw usage("More than one patch was named.", "Give one of: a revision, a patch, a pull request, --staged.");
  const isRange = revision?.includes("..") === true;
  if (base !== undefined && (pull || isRange))
    throw usage("A range or a pull request has its own base.", "Leave out --base.");
  if (merge && (patch || pull || (base === undefined && !isRange)))
    throw usage("--merge needs a branch to merge into.", "Name it with --base, or give a range.");
}

/** A branch against the one that it left, or that it would be merged into. */
async function ofBranch(trees: Trees, target: string, tip: Tip, merge = false): Promise<FoundSubject> {
  const { checkout } = trees;
  const onto = await resolveCommit(checkout, target);
  const fork = await mergeBase(checkout, onto, tip.commit);
  if (merge) {
    const tree = await mergedTree(trees, await trees.treeOf(fork), [await trees.treeOf(onto), tip.tree]);
    const subject = { patch: `the merge of ${tip.name}`, base: named(target, onto), warnings: [] };
    return { base: { commit: onto }, subject, tree };
  }
  const behind = await commitsBehind(checkout, tip.commit, onto);
  const message = `The branch is ${plural(behind, "commit")} behind ${target}, and was judged without them.`;
  const warnings =
    behind > 0 ? [{ code: "branch-behind", message, hint: "--merge judges what merging would give." }] : [];
  const base = named(behind > 0 ? `the merge base with ${target}` : target, fork);
  return { base: { commit: fork }, subject: { patch: tip.name, base, warnings }, tree: tip.tree };
}

async function ofRevision(trees: Trees, revision: string, { base, merge }: SubjectRequest): Promise<FoundSubject> {
  const { checkout } = trees;
  const { start, dots, end: name } = rangeOf(revision);
  const commit = await resolveCommit(checkout, name);
  const tip = { name: named(name, commit), commit, tree: await trees.treeOf(commit) };
  const target = base ?? start;
  if (target && (dots !== ".." || merge)) return ofBranch(trees, target, tip, merge);
  const from = await (start ? resolveCommit(checkout, start) : parentOf(checkout, commit, name));
  const behind = dots ? await commitsBehind(checkout, commit, from) : 0;
  const warning = {
    code: "range-undoes-commits",
    message: `${target} has ${plural(behind, "commit")} that ${name} lacks, so this patch undoes them.`,
    hint: `For the branch's own changes, give ${target}...${name}, with three dots.`,
  };
  const subject = {
    patch: dots ? tip.name : `the commit ${tip.name}`,
    base: named(target || "its parent", from),
    warnings: behind > 0 ? [warning] : [],
  };
  return { base: { commit: from }, subject, tree: tip.tree };
}

async function ofFiles(app: App, trees: Trees, { staged, base, merge, pinned }: SubjectRequest): Promise<FoundSubject> {
  const { commit, working: tree } = staged
    ? { commit: await resolveCommit(trees.checkout, "HEAD"), working: await snapshotIndex(trees, app.env) }
    : await currentTrees(trees);
  if (base !== undefined)
    return ofBranch(
      trees,
      base,
      { name: staged ? "the branch as staged" : "the branch as it is", commit, tree },
      merge,
    );
  const subject = pinned
    ? { patch: "the session's changes", base: named("its start", pinned.commit), warnings: [] }
    : { patch: staged ? "staged changes" : "uncommitted changes", base: named("HEAD", commit), warnings: [] };
  return { base: pinned ?? { commit }, subject, tree };
}

/** What the checkout holds that the user may think is being judged. */
async function leftOut(trees: Trees, { revision }: SubjectRequest): Promise<Notice[]> {
  const { checkout } = trees;
  const tip = revision === undefined ? undefined : rangeOf(revision).end;
  const endsAtHead =
    tip !== undefined &&
    (await resolveCommit(checkout, tip)) === (await resolveCommit(checkout, "HEAD").catch(() => ""));
  const paths = await uncommittedPaths(checkout, endsAtHead ? [] : CONFIG_FILES);
  const [config] = paths.filter((path) => CONFIG_FILES.includes(path));
  const work = paths.filter((path) => !CONFIG_FILES.includes(path));
  return [
    ...(work.length > 0
      ? [
          {
            code: "uncommitted-left-out",
            message: `Uncommitted changes to ${plural(work.length, "file")} were left out.`,
            hint: "--base BRANCH judges the branch with them.",
          },
        ]
      : []),
    ...(config
      ? [
          {
            code: "config-not-committed",
            message: `${config} is read from the base, so its uncommitted changes had no effect.`,
            hint: "Commit it, or try a command with --test.",
          },
        ]
      : []),
  ];
}

async function locate(app: App, trees: Trees, request: SubjectRequest): Promise<FoundSubject> {
  const { patch, pull, revision, base = "HEAD" } = request;
  if (patch) {
    const against = request.pinned ?? { commit: await resolveCommit(trees.checkout, base) };
    return { base: against, subject: { patch: "a patch", base: named(base, against.commit), warnings: [] } };
  }
  if (!pull) return revision === undefined ? ofFiles(app, trees, request) : ofRevision(trees, revision, request);
  const fetched = await (await import("../github/pull-proof.js")).fetchPull(app, trees, pull);
  const subject = { patch: fetched.title, base: named("its merge base", fetched.base.commit), warnings: [] };
  return { base: fetched.base, subject, tree: fetched.tree };
}

export async function findSubject(
  app: App,
  trees: Trees,
  request: SubjectRequest,
): Promise<FoundSubject & { baseTree: string }> {
  checkRequest(request);
  const found = await locate(app, trees, request);
  const warnings = [...found.subject.warnings, ...(request.pull ? [] : await leftOut(trees, request))];
  const is_committed = request.revision !== undefined || request.pull !== undefined;
  const baseTree = request.pinned ? await treeOfBase(app, trees, found.base) : await trees.treeOf(found.base.commit);
  return { ...found, subject: { ...found.subject, warnings, is_committed }, baseTree };
}
