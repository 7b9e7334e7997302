import { z } from "zod";
import { getPullRequest, getPullRequestFiles, listPullRequests } from "../../app/github/pulls.js";
import { defineTool, EFFECTS } from "../tool.js";
import { heading, ordinal, pageEnd, paging, repository, state, UNTRUSTED } from "./github-fields.js";

const Summary = z.object({ ...heading, head_branch: z.string(), base_branch: z.string(), draft: z.boolean() });

export const pullTools = [
  defineTool({
    name: "list_pull_requests",
    title: "List GitHub pull requests",
    description: "Lists a page of a repository's pull requests, in summary, when you do not know the number.",
    annotations: EFFECTS.readsGitHub,
    input: {
      ...repository,
      state,
      base: z.string().nullish().describe("The branch to be merged into"),
      head: z.string().nullish().describe("The branch with the changes; USER:BRANCH for a fork"),
      sort: z.enum(["created", "updated", "popularity", "long-running"]).default("created"),
      direction: z.enum(["asc", "desc"]).default("desc"),
      ...paging(30, 100),
    },
    output: z.object({
      ...repository,
      state: z.string(),
      base: z.string().nullable(),
      head: z.string().nullable(),
      sort: z.string(),
      direction: z.string(),
      pull_requests: z.array(Summary),
      count: z.int(),
      ...pageEnd,
    }),
    call: ({ app }, input) => listPullRequests(app, input),
  }),
  defineTool({
    name: "get_pull_request",
    title: "Read a GitHub pull request",
    description: `Reads one pull request whose number you know: its body, branches, whether it is a draft or can be merged, and its totals. For what it changes, use get_pull_request_files. ${UNTRUSTED}`,
    annotations: EFFECTS.readsGitHub,
    input: { ...repository, pull_number: ordinal },
    output: Summary.extend({
      body: z.string().nullable(),
      head_sha: z.string(),
      base_sha: z.string(),
      merged: z.boolean(),
      mergeable: z.boolean().nullable().describe("Null until GitHub has worked it out"),
      additions: z.int(),
      deletions: z.int(),
      changed_files: z.int(),
      commit_count: z.int(),
      comment_count: z.int(),
      review_comment_count: z.int(),
    }),
    call: ({ app }, input) => getPullRequest(app, input),
  }),
  defineTool({
    name: "get_pull_request_files",
    title: "Read a pull request's changes",
    description:
      "Lists a page of the files that a pull request changes, each with its patch. A patch is cut at 12,000 characters, or sooner in a large page, and then has patch_truncated. It is null when GitHub gives none.",
    annotations: EFFECTS.readsGitHub,
    input: { ...repository, pull_number: ordinal, ...paging(30, 50) },
    output: z.object({
      ...repository,
      pull_number: z.int(),
      files: z.array(
        z.object({
          filename: z.string(),
          previous_filename: z.string().optional(),
          status: z.string(),
          additions: z.int(),
          deletions: z.int(),
          changes: z.int(),
          patch: z.string().nullable(),
          patch_truncated: z.boolean(),
        }),
      ),
      count: z.int(),
      ...pageEnd,
    }),
    call: ({ app }, input) => getPullRequestFiles(app, input),
  }),
];
