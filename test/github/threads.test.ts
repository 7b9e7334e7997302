import fc from "fast-check";
import { expect, test } from "vitest";
import { fitTexts, head, jsonBytes, MAX_REPLY_BYTES } from "../../src/core/fit.js";
import { paged } from "../support/github.js";
import { comment, issue, pull, pullAsIssue, pullFile, SHA } from "../support/github-objects.js";
import { githubTools } from "../support/mcp.js";

const AT = "2026-01-02T03:04:05Z";
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

test("an issue has only the promised fields, and a pull request is not passed off as one", async () => {
  await using github = await githubTools({
    "GET /issues/1": { body: issue(1, { body: "It rounds down.", labels: ["bug"], assignees: ["bo"] }) },
    "GET /issues/2": { body: pullAsIssue(2) },
    "GET /issues/3": { body: { ...issue(3, { author: null }), labels: ["plain"], assignees: undefined } },
  });

  expect(await github.call("get_issue", { issue_number: 1 })).toEqual({
    number: 1,
    title: "Number 1",
    state: "open",
    author: "ada",
    labels: ["bug"],
    assignees: ["bo"],
    body: "It rounds down.",
    comment_count: 2,
    created_at: AT,
    updated_at: AT,
    url: "https://github.com/octo/cart/issues/1",
  });
  expect((await github.fail("get_issue", { issue_number: 2 })).code).toBe("not-an-issue");
  expect(await github.call("get_issue", { issue_number: 3 })).toMatchObject({ author: null, labels: ["plain"] });
});

test("a page of only pull requests is empty, counts them, and leads on", async () => {
  await using github = await githubTools({ "GET /issues": paged([pullAsIssue(3), pullAsIssue(2), issue(1)]) });
  const filter = { state: "all", labels: ["bug", "good first issue"], assignee: "none", limit: 2 };

  const first = await github.call("list_issues", filter);
  const second = await github.call("list_issues", { ...filter, page: first.next_page });

  expect(first).toMatchObject({ ...filter, issues: [], count: 0, excluded_pull_requests: 2, next_page: 2 });
  expect(second).toMatchObject({ issues: [{ number: 1 }], count: 1, excluded_pull_requests: 0, next_page: null });
  expect(github.requests[0].query).toEqual({
    state: "all",
    labels: "bug,good first issue",
    assignee: "none",
    page: "1",
    per_page: "2",
  });
});

test("a page of long issues keeps every issue and short body, and says where the rest is", async () => {
  const issues = times(100, (number) => issue(number, { body: number === 1 ? "Short." : "語".repeat(5000) }));
  await using github = await githubTools({ "GET /issues": paged(issues) });

  const list = await github.call("list_issues", { limit: 100 });

  expect(jsonBytes(list)).toBeLessThan(MAX_REPLY_BYTES);
  expect(list.count).toBe(100);
  expect(list.issues.slice(0, 2)).toMatchObject([{ body: "Short.", body_truncated: false }, { body_truncated: true }]);
  expect(list.notes.join()).toContain("get_issue");
});

test("a page that is too large even without bodies says how many issues it leaves out", async () => {
  const labels = times(30, (number) => `a label with quite a long name, ${number}`);
  await using github = await githubTools({ "GET /issues": paged(times(100, (number) => issue(number, { labels }))) });

  const list = await github.call("list_issues", { limit: 100 });

  expect(jsonBytes(list)).toBeLessThan(MAX_REPLY_BYTES);
  expect(list.notes[0]).toContain(`its last ${100 - list.count} items`);
});

test("fitted texts are whole characters from the start of the originals, within the budget", () => {
  const text = fc.tuple(fc.string({ unit: "binary", maxLength: 5 }), fc.nat(3000)).map(([unit, n]) => unit.repeat(n));
  const property = fc.property(fc.array(text, { maxLength: 20 }), (texts) => {
    const fitted = fitTexts(texts, head);
    expect(jsonBytes(fitted)).toBeLessThan(MAX_REPLY_BYTES);
    expect(fitted.map((each, index) => each.isWellFormed() && texts[index].startsWith(each))).toEqual(
      texts.map(() => true),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
});

test("pull requests are listed by branch, and read with their totals", async () => {
  await using github = await githubTools({
    "GET /pulls": paged([pull(5, { draft: true })]),
    "GET /pulls/5": { body: pull(5, { body: "Rounds." }) },
  });

  const list = await github.call("list_pull_requests", { head: "round", base: "main" });
  await github.call("list_pull_requests", { head: "fork:round", sort: "updated", direction: "asc" });

  expect(list).toMatchObject({ head: "round", base: "main", sort: "created", count: 1, limit: 30, next_page: null });
  expect(list.pull_requests).toMatchObject([{ number: 5, head_branch: "round", base_branch: "main", draft: true }]);
  expect(github.requests.map(({ query }) => query.head)).toEqual(["octo:round", "fork:round"]);
  expect(await github.call("get_pull_request", { pull_number: 5 })).toMatchObject({
    body: "Rounds.",
    mergeable: null,
    head_sha: SHA,
    additions: 10,
    deletions: 4,
    changed_files: 3,
    commit_count: 5,
    comment_count: 2,
    review_comment_count: 6,
  });
});

test("a patch is whole up to 12,000 characters, marked beyond, and null when GitHub has none", async () => {
  const files = [pullFile("a", "x".repeat(12_000)), pullFile("b", "x".repeat(12_001)), pullFile("logo.png")];
  await using github = await githubTools({ "GET /pulls/5/files": paged(files) });

  const page = await github.call("get_pull_request_files", { pull_number: 5 });

  expect(page.files.map(({ patch, patch_truncated }) => [patch?.length ?? patch, patch_truncated])).toEqual([
    [12_000, false],
    [12_000, true],
    [null, false],
  ]);
  expect(page.notes).toHaveLength(2);
});

test("the last of 3,000 large files fit a reply, and name the page of a whole patch and GitHub's cap", async () => {
  const patch = "+x\n".repeat(3000);
  await using github = await githubTools({ "GET /pulls/5/files": paged(times(3000, (n) => pullFile(`f${n}`, patch))) });

  const page = await github.call("get_pull_request_files", { pull_number: 5, limit: 50, page: 60 });
  const alone = await github.call("get_pull_request_files", { pull_number: 5, limit: 1, page: 2951 });

  expect(jsonBytes(page)).toBeLessThan(MAX_REPLY_BYTES);
  expect(page.count).toBe(50);
  expect(page.notes.join()).toMatch(/page 2951.*at most 3000 files/);
  expect(alone.files).toMatchObject([{ filename: page.files[0].filename, patch, patch_truncated: false }]);
});

test("writes send what was given, and a label that GitHub dropped is reported", async () => {
  await using github = await githubTools({
    "POST /issues": ({ body }) => ({ status: 201, body: issue(9, { ...body, labels: ["Bug"] }) }),
    "POST /issues/9/comments": ({ body }) => ({ status: 201, body: comment(77, body.body) }),
  });

  const created = await github.call("create_issue", { title: " Rounding ", body: "See {x}.", labels: ["bug", "p1"] });
  const said = await github.call("comment_on_issue", { issue_number: 9, body: "    code\n" });

  expect(github.requests.map(({ body }) => body)).toEqual([
    { title: "Rounding", body: "See {x}.", labels: ["bug", "p1"] },
    { body: "    code\n" },
  ]);
  expect(created).toMatchObject({ number: 9, notes: [expect.stringContaining("without p1:")] });
  expect(said).toMatchObject({ id: 77, issue_number: 9, url: expect.stringContaining("#issuecomment-77") });
});
