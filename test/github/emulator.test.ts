// The ordinary paths, against a GitHub that somebody else wrote.

import { createEmulator } from "emulate";
import { expect, onTestFinished, test } from "vitest";
import { REPO, TOKEN } from "../support/github.js";
import { mcpInProcess } from "../support/mcp.js";
import { freePort } from "../support/postgres-server.js";

test("all nine GitHub tools work against the emulate package", async () => {
  const seed = {
    tokens: { [TOKEN]: { login: "octo", scopes: ["repo"] } },
    github: { users: [{ login: "octo" }], repos: [{ owner: "octo", name: "cart", auto_init: true }] },
  };
  const emulator = await createEmulator({ service: "github", port: await freePort(), seed });
  onTestFinished(() => emulator.close());
  const api = async (method, path, body) => {
    const init = { method, headers: { authorization: `Bearer ${TOKEN}` }, body: JSON.stringify(body) };
    return (await fetch(`${emulator.url}/repos/octo/cart${path}`, init)).json();
  };
  const { commit } = await api("PUT", "/contents/src/cart.js", { message: "Add", content: btoa("one\ntwo\n") });
  await api("PUT", "/contents/src/empty", { message: "Add", content: "" });
  await api("POST", "/git/refs", { ref: "refs/heads/round", sha: commit.sha });
  const env = { GITHUB_API_BASE_URL: emulator.url, GITHUB_TOKEN: TOKEN };
  await using mcp = await mcpInProcess({ env, signal: new AbortController().signal });
  const call = (name, args) => mcp.call(name, { ...REPO, ...args });

  expect((await call("list_directory")).entries.map(({ name }) => name)).toEqual(["src", "README.md"]);
  expect((await call("list_directory", { path: "src" })).entries.map(({ type }) => type)).toEqual(["file", "file"]);
  expect((await call("get_file", { path: "src/cart.js", ref: "round", start_line: 2 })).content).toBe("two\n");
  expect((await mcp.fail("get_file", { ...REPO, path: "nothing" })).code).toBe("github-not-found");

  const { number } = await call("create_issue", { title: "Rounding", body: "It rounds down.", labels: ["bug"] });
  await call("create_issue", { title: "Another" });
  expect((await call("comment_on_issue", { issue_number: number, body: "Seen." })).author).toBe("octo");
  expect(await call("get_issue", { issue_number: number })).toMatchObject({ title: "Rounding", comment_count: 1 });
  expect(await call("list_issues", { labels: ["bug"] })).toMatchObject({ issues: [{ number }], next_page: null });
  expect(await call("list_issues", { limit: 1 })).toMatchObject({ count: 1, next_page: 2 });

  const { number: pull_number } = await api("POST", "/pulls", { title: "Round", head: "round", base: "main" });
  expect((await call("list_pull_requests")).pull_requests).toMatchObject([{ number: pull_number }]);
  expect(await call("get_pull_request", { pull_number })).toMatchObject({ head_branch: "round", head_sha: commit.sha });
  expect(await call("get_pull_request_files", { pull_number })).toMatchObject({ pull_number, next_page: null });
});
