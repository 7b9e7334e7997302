// The parts of GitHub's replies that we use, under our own names. Nothing else of a reply is passed on.
import { z } from "zod";

const Sha = z.string().regex(/^[0-9a-f]{40,64}$/);
const Text = z.string().nullable().default(null);
/** Null for a deleted account. */
const Author = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? null);
const Label = z.union([z.string(), z.object({ name: z.string().default("") }).transform(({ name }) => name)]);

const TREE_MODES: Record<string, string> = { "040000": "dir", "120000": "symlink", "160000": "submodule" };

const Entry = z
  .object({ name: z.string(), type: z.string(), size: z.number(), download_url: z.string().nullish() })
  // A listing calls a submodule a file, but has nothing to download for it.
  .transform(({ download_url, ...entry }) =>
    entry.type === "file" && entry.size === 0 && download_url === null ? { ...entry, type: "submodule" } : entry,
  );

const Directory = z.object({ sha: z.string().optional(), entries: z.array(Entry) });

export const Contents = z.union([
  z.array(Entry).transform((entries): z.infer<typeof Directory> => ({ entries })),
  Directory,
  z.object({
    type: z.string(),
    sha: z.string(),
    size: z.number(),
    encoding: z.string().optional(),
    content: z.string().default(""),
    target: z.string().optional(),
    submodule_git_url: z.string().nullish(),
  }),
]);

export const Tree = z.object({
  truncated: z.boolean(),
  tree: z.array(
    z
      .object({ path: z.string(), mode: z.string(), size: z.number().default(0) })
      .transform(({ path, mode, size }) => ({ name: path, type: TREE_MODES[mode] ?? "file", size })),
  ),
});

export const Blob = z.object({ encoding: z.string(), content: z.string() });

const shared = {
  number: z.number(),
  title: z.string(),
  state: z.string(),
  user: Author,
  created_at: z.string(),
  updated_at: z.string(),
  html_url: z.string(),
};

function renamed<T extends { user: string | null; html_url: string }>({ user, html_url, ...rest }: T) {
  return { ...rest, author: user, url: html_url };
}

export const Issue = z
  .object({
    ...shared,
    labels: z.array(Label),
    assignees: z.array(z.object({ login: z.string() })).nullish(),
    body: Text,
    comments: z.number(),
    pull_request: z.unknown().optional(),
  })
  .transform(({ assignees, comments, pull_request, ...rest }) => ({
    isPullRequest: pull_request != null,
    issue: { ...renamed(rest), assignees: assignees?.map(({ login }) => login) ?? [], comment_count: comments },
  }));

export const Comment = z
  .object({ id: z.number(), user: Author, body: Text, created_at: z.string(), html_url: z.string() })
  .transform(renamed);

const Branch = z.object({ ref: z.string(), sha: Sha });
const pull = { ...shared, draft: z.boolean().default(false), head: Branch, base: Branch };

export const PullSummary = z
  .object(pull)
  .transform(({ head, base, ...rest }) => ({ ...renamed(rest), head_branch: head.ref, base_branch: base.ref }));

export const Pull = z
  .object({
    ...pull,
    base: Branch.extend({ repo: z.object({ clone_url: z.string() }) }),
    body: Text,
    merged: z.boolean().default(false),
    mergeable: z.boolean().nullable(),
    additions: z.number(),
    deletions: z.number(),
    changed_files: z.number(),
    commits: z.number(),
    comments: z.number(),
    review_comments: z.number(),
  })
  .transform(({ head, base, commits, comments, review_comments, ...rest }) => ({
    cloneUrl: base.repo.clone_url,
    pull: {
      ...renamed(rest),
      head_branch: head.ref,
      head_sha: head.sha,
      base_branch: base.ref,
      base_sha: base.sha,
      commit_count: commits,
      comment_count: comments,
      review_comment_count: review_comments,
    },
  }));

export const PullFile = z.object({
  filename: z.string(),
  previous_filename: z.string().optional(),
  status: z.string(),
  additions: z.number(),
  deletions: z.number(),
  changes: z.number(),
  patch: Text,
});
