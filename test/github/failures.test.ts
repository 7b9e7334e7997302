import { expect, test } from "vitest";
import { failureOf } from "../../src/github/failures.js";
import { githubSettings } from "../../src/github/settings.js";
import { departureFromGitHub, fakeGitHub, TOKEN } from "../support/github.js";
import { issue } from "../support/github-objects.js";
import { githubTools } from "../support/mcp.js";
import { needs } from "../support/needs.js";

const ONE = { issue_number: 1 };
const SPENT = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1900000000" };
const SECONDARY = "You have exceeded a secondary rate limit.";
const refusal = (status, message, headers) => ({ status, headers, body: { message } });

test.each([
  ["github-authentication", "Bad credentials", refusal(401, "Bad credentials")],
  ["github-permission", "issues=read", refusal(403, "No.", { "x-accepted-github-permissions": "issues=read" })],
  ["github-rate-limit", "2030-03-17T17:46:40", refusal(403, "API rate limit exceeded", SPENT)],
  ["github-rate-limit", "2030-03-17T17:46:40", refusal(429, "API rate limit exceeded", SPENT)],
  ["github-secondary-rate-limit", "resets at 20", refusal(403, SECONDARY, { "x-ratelimit-remaining": "9" })],
  ["github-secondary-rate-limit", "resets at 20", refusal(429, "Slow down", { "retry-after": "30" })],
  ["github-not-found", "private repository", refusal(404, "Not Found", SPENT)],
  ["github-gone", "was deleted", refusal(410, "This issue was deleted")],
  ["github-server", "HTTP 502", refusal(502, "")],
])("%s is told apart, says %s, and is not retried", async (code, words, reply) => {
  await using github = await githubTools({ "GET /issues/1": reply });

  const error = await github.fail("get_issue", ONE);

  expect(error.code).toBe(code);
  expect(`${error.message} ${error.hint}`).toContain(words);
  expect(github.requests).toHaveLength(1);
});

test("a secondary limit resets after retry-after, or else after a minute", () => {
  const resetOf = (headers) => failureOf({ status: 403, headers, data: { message: SECONDARY } }, true, 0).message;

  expect(resetOf({ "retry-after": "30" })).toContain("1970-01-01T00:00:30");
  expect(resetOf({ "retry-after": "soon" })).toContain("1970-01-01T00:01:00");
});

test("a refused write names the field, or says that issues are off", async () => {
  const errors = [{ resource: "Issue", field: "labels", code: "invalid" }];
  await using github = await githubTools({
    "POST /issues": { status: 422, body: { message: "Validation Failed", documentation_url: "", errors } },
  });
  expect(await github.fail("create_issue", { title: "A" })).toMatchObject({
    code: "github-validation",
    message: expect.stringContaining("labels invalid"),
  });

  github.routes["POST /issues"] = refusal(410, "Issues are disabled for this repo");
  expect((await github.fail("create_issue", { title: "A" })).code).toBe("github-gone");
});

test.each([
  ["github-timeout", "is never answered", () => {}],
  ["github-timeout", "stalls in its reply", (_, raw) => void raw.writeHead(201).write("{")],
  ["github-network", "loses its connection", (_, raw) => void raw.destroy()],
  ["github-bad-reply", "gets a web page", (_, raw) => void raw.end("<html>Sign in</html>")],
  ["github-server", "gets a 503", refusal(503, "Unavailable")],
])("%s: a write that %s was sent exactly once", async (code, _, route) => {
  const seconds = code === "github-timeout" ? "1.5" : "60";
  await using github = await githubTools({ "POST /issues": route }, { GITHUB_REQUEST_TIMEOUT_SECONDS: seconds });

  const error = await github.fail("create_issue", { title: "Once" });

  expect(error).toMatchObject({ code, hint: expect.stringContaining("may have been created") });
  await expect.poll(() => github.requests).toMatchObject([{ method: "POST", body: { title: "Once" } }]);
});

test.each([
  ["create_issue", { title: " \n" }, {}, "bad-usage"],
  ["create_issue", { title: "x".repeat(257) }, {}, "bad-usage"],
  ["create_issue", { title: "A", labels: [""] }, {}, "bad-usage"],
  ["comment_on_issue", { ...ONE, body: "\t" }, {}, "bad-usage"],
  ["comment_on_issue", { ...ONE, body: `It is ${TOKEN}` }, {}, "secret-in-text"],
  ["create_issue", { title: "A", body: `ghp_${"a1".repeat(18)}` }, {}, "secret-in-text"],
  ["create_issue", { title: "A" }, { GITHUB_TOKEN: " " }, "github-authentication"],
  ["comment_on_issue", { ...ONE, body: "A" }, { GITHUB_TOKEN: undefined }, "github-authentication"],
])("%s is refused before any request (%#)", async (tool, args, env, code) => {
  await using github = await githubTools({}, env);

  expect((await github.fail(tool, args)).code).toBe(code);
  expect(github.requests).toEqual([]);
});

test("a renamed repository is followed for reads and writes, and a write never becomes a read", async () => {
  const moved = (status, location) => refusal(status, "Moved Permanently", { location });
  await using github = await githubTools({
    "GET /issues/1": moved(301, "/repositories/3/issues/1"),
    "GET /repositories/3/issues/1": { body: issue(1) },
    "POST /issues": moved(307, "/repositories/3/issues"),
    "POST /repositories/3/issues": ({ body }) => ({ status: 201, body: issue(2, body) }),
    "POST /issues/1/comments": moved(301, "/repositories/3/issues/1/comments"),
    "GET /issues/2": moved(301, "/repos/octo/cart/issues/2"),
  });

  expect((await github.call("get_issue", ONE)).number).toBe(1);
  expect((await github.call("create_issue", { title: "Moved" })).title).toBe("Moved");
  expect((await github.fail("comment_on_issue", { ...ONE, body: "A" })).code).toBe("github-redirect");
  expect(github.requests.map(({ method }) => method)).toEqual(["GET", "GET", "POST", "POST", "POST"]);
  expect(github.requests.every(({ headers }) => headers.authorization === `Bearer ${TOKEN}`)).toBe(true);
  expect((await github.fail("get_issue", { issue_number: 2 })).code).toBe("github-redirect");
});

test("the token goes to no other origin, and comes back in no error", async () => {
  await using other = await fakeGitHub();
  await using github = await githubTools({
    "GET /issues/1": refusal(301, "Moved", { location: `${other.url}/repos/octo/cart/issues/1` }),
    "GET /issues/2": ({ headers }) => refusal(401, `Bad credentials: ${headers.authorization}`),
  });

  expect((await github.fail("get_issue", ONE)).code).toBe("github-redirect");
  expect(other.requests).toEqual([]);
  expect((await github.fail("get_issue", { issue_number: 2 })).message).toContain("Bearer [redacted]");
});

test("reading needs no token, and names the client and the API version", async () => {
  await using github = await githubTools({ "GET /issues/1": { body: issue(1) } }, { GITHUB_TOKEN: "" });

  await github.call("get_issue", ONE);

  const { authorization, "user-agent": agent, "x-github-api-version": version } = github.requests[0].headers;
  expect([authorization, agent.split("/")[0], version]).toEqual([undefined, "repopilot", "2022-11-28"]);
});

test.each([
  { GITHUB_API_BASE_URL: "ghe.example.com" },
  { GITHUB_API_BASE_URL: "https://me:hunter2@ghe.example.com" },
  { GITHUB_API_BASE_URL: "http://ghe.example.com", GITHUB_TOKEN: "hunter2" },
  { GITHUB_TOKEN: "hunter2\nhunter2" },
  { GITHUB_REQUEST_TIMEOUT_SECONDS: "0" },
  { GITHUB_REQUEST_TIMEOUT_SECONDS: "10s" },
])("the settings %j are refused without being repeated", (env) => {
  expect(() => githubSettings(env)).toThrow(/^GITHUB_(?!.*hunter2)/);
});

test("settings have defaults, and forgive a line end and a closing slash", () => {
  expect(githubSettings({})).toEqual({ baseUrl: "https://api.github.com", timeoutSeconds: 10 });
  expect(
    githubSettings({ GITHUB_API_BASE_URL: "https://ghe.example.com/api/v3/", GITHUB_TOKEN: "t\r\n" }),
  ).toMatchObject({ baseUrl: "https://ghe.example.com/api/v3", token: "t" });
});

test("the check of the fake against GitHub's OpenAPI description notices a departure", (context) => {
  needs(context, process.env.TEST_GITHUB_OPENAPI, "@octokit/openapi");
  const request = { method: "GET", path: "/repos/octo/cart/issues/1", query: {}, headers: {} };

  expect(departureFromGitHub(request, { body: issue(1) })).toBe(undefined);
  expect(departureFromGitHub(request, { body: issue(1, { comments: "2" }) })).toContain("comments must be integer");
  expect(departureFromGitHub({ ...request, query: { limit: 1 } }, { body: issue(1) })).toContain("no parameter limit");
});
