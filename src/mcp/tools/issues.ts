import { z } from "zod";
import { commentOnIssue, createIssue, getIssue, listIssues } from "../../app/github/issues.js";
import { defineTool, EFFECTS, Notes, WHOLE_TEXT } from "../tool.js";
import { heading, ordinal, pageEnd, paging, repository, state, UNTRUSTED } from "./github-fields.js";

const Issue = z.object({
  ...heading,
  labels: z.array(z.string()),
  assignees: z.array(z.string()),
  body: z.string().nullable(),
  comment_count: z.int(),
});

const WRITE_RULE =
  "It takes effect at once, so call it only when the user has asked for exactly this. Needs GITHUB_TOKEN. After a time-out it may have happened: check before calling again.";

export const issueTools = [
  defineTool({
    name: "list_issues",
    title: "List GitHub issues",
    description: `Lists a page of a repository's issues, newest first, when you do not know the number. Pull requests are left out, so a page can be empty while next_page is set. ${UNTRUSTED}`,
    annotations: EFFECTS.readsGitHub,
    input: {
      ...repository,
      state,
      labels: z.array(z.string()).nullish().describe("An issue must have all of these"),
      assignee: z.string().nullish().describe('A login, "none" or "*"'),
      ...paging(30, 100),
    },
    output: z.object({
      ...repository,
      state: z.string(),
      labels: z.array(z.string()),
      assignee: z.string().nullable(),
      issues: z.array(Issue.extend({ body_truncated: z.boolean() })),
      count: z.int(),
      excluded_pull_requests: z.int(),
      ...pageEnd,
    }),
    call: ({ app }, input) => listIssues(app, input),
  }),
  defineTool({
    name: "get_issue",
    title: "Read a GitHub issue",
    description: `Reads one issue whose number you know, with its whole body. A pull request's number is refused: use get_pull_request. ${UNTRUSTED}`,
    annotations: EFFECTS.readsGitHub,
    _meta: WHOLE_TEXT,
    input: { ...repository, issue_number: ordinal },
    output: Issue,
    call: ({ app }, input) => getIssue(app, input),
  }),
];

export const writeTools = [
  defineTool({
    name: "create_issue",
    title: "Open a GitHub issue",
    description: `Opens a new issue. ${WRITE_RULE}`,
    annotations: EFFECTS.actsOutside,
    input: { ...repository, title: z.string(), body: z.string().nullish(), labels: z.array(z.string()).nullish() },
    output: Issue.extend({ notes: Notes }),
    call: ({ app }, input) => createIssue(app, input),
  }),
  defineTool({
    name: "comment_on_issue",
    title: "Comment on GitHub",
    description: `Adds a comment to an issue, or to a pull request's conversation. It does not review, approve or merge. ${WRITE_RULE}`,
    annotations: EFFECTS.actsOutside,
    input: { ...repository, issue_number: ordinal, body: z.string() },
    output: z.object({
      ...repository,
      issue_number: z.int(),
      id: z.int(),
      author: z.string().nullable(),
      body: z.string().nullable(),
      created_at: z.string(),
      url: z.string(),
    }),
    call: ({ app }, input) => commentOnIssue(app, input),
  }),
];
