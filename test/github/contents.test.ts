import { expect, test } from "vitest";
import { blob, directory, entry, file, SHA } from "../support/github-objects.js";
import { githubTools } from "../support/mcp.js";

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

test("a listing has directories first, and tells links and submodules from files", async () => {
  const entries = [
    entry("src/b.js", "file", 3),
    entry("src/vendor", "file", 0, { download_url: null }),
    entry("src/empty", "file", 0),
    entry("src/z", "dir", 0),
    entry("src/A", "symlink", 4),
  ];
  await using github = await githubTools({ "GET /contents/src": { body: directory("src", entries) } });

  const listing = await github.call("list_directory", { path: "/src/", ref: "v1" });

  expect(listing.entries).toEqual([
    { name: "z", path: "src/z", type: "dir", size: 0 },
    { name: "A", path: "src/A", type: "symlink", size: 4 },
    { name: "b.js", path: "src/b.js", type: "file", size: 3 },
    { name: "empty", path: "src/empty", type: "file", size: 0 },
    { name: "vendor", path: "src/vendor", type: "submodule", size: 0 },
  ]);
  expect(listing).toMatchObject({ path: "src", ref: "v1", total_entries: 5, truncated: false, limit: 50, notes: [] });
  expect(github.requests[0].query).toEqual({ ref: "v1" });
});

test("a directory of over 1,000 entries has its true total, and all of it can be reached", async () => {
  const names = Array.from({ length: 1204 }, (_, index) => `f${String(index).padStart(4, "0")}`);
  const tree = names.map((path) => ({ path, mode: "100644", type: "blob", sha: SHA, size: 1 }));
  const first = names.slice(0, 1000).map((name) => entry(name, "file", 1));
  await using github = await githubTools({
    "GET /contents": { body: directory("", first) },
    [`GET /git/trees/${SHA}`]: {
      body: { sha: SHA, truncated: false, tree: [...tree, { path: "zoo", mode: "040000", type: "tree", sha: SHA }] },
    },
  });

  const start = await github.call("list_directory", {});
  const end = await github.call("list_directory", { limit: 100, page: 13 });

  expect(start).toMatchObject({ total_entries: 1205, returned_entries: 50, truncated: true, next_page: 2 });
  expect(start.entries[0]).toEqual({ name: "zoo", path: "zoo", type: "dir", size: 0 });
  expect(start.notes.join()).toContain("page 2");
  expect(end.entries.map(({ name }) => name)).toEqual(names.slice(1199));
  expect(end.next_page).toBe(null);

  github.routes[`GET /git/trees/${SHA}`].body.truncated = true;
  expect((await github.call("list_directory", {})).notes.join()).toContain("more entries than total_entries");
});

test("an empty repository lists as empty, and says why a file is not there", async () => {
  const empty = { status: 404, body: { message: "This repository is empty." } };
  await using github = await githubTools({ "GET /contents": empty, "GET /contents/a": empty });

  expect(await github.call("list_directory", {})).toMatchObject({
    entries: [],
    total_entries: 0,
    notes: ["The repository has no commits."],
  });
  expect((await github.fail("get_file", { path: "a" })).code).toBe("github-empty-repository");
});

test.each([
  ["empty", ""],
  ["with a BOM, CRLF and no last line end", "\ufeffnaïve\r\n日本語"],
  ["of exactly 100,000 bytes", "x".repeat(100_000)],
])("a file that is %s comes back exactly", async (_, content) => {
  const path = "docs/a b#c?d%41.md";
  await using github = await githubTools({ [`GET /contents/${path}`]: { body: file(path, content) } });

  expect(await github.call("get_file", { path, ref: null })).toMatchObject({
    path,
    content,
    size_bytes: Buffer.byteLength(content),
    encoding: "utf-8",
  });
});

test.each([
  ["a binary file", file("a", Buffer.from([65, 0, 66])), "not-text", "binary"],
  ["Latin-1", file("a", Buffer.from("café", "latin1")), "not-text", "not UTF-8"],
  ["a file without content", entry("a", "file", 5, { encoding: "none", content: "" }), "not-text", "no readable"],
  ["100,001 bytes", file("a", "x".repeat(100_001)), "file-too-large", "100001 bytes"],
  ["over 1 MB", file("a", "x".repeat(1_500_000)), "file-too-large", "1500000 bytes"],
  ["a directory", directory("a", []), "not-a-file", "a directory"],
  ["a link", entry("a", "symlink", 9, { target: "/etc/motd" }), "not-a-file", "a link to /etc/motd"],
  ["a submodule", entry("a", "submodule", 0, { submodule_git_url: "git://x/y" }), "not-a-file", "git://x/y"],
])("get_file refuses %s", async (_, body, code, words) => {
  await using github = await githubTools({ "GET /contents/a": { body } });

  expect(await github.fail("get_file", { path: "a" })).toMatchObject({ code, message: expect.stringContaining(words) });
});

test("a range is read from a file of any size up to 10 MB, and is whole or refused", async () => {
  const huge = numbered(120_000);
  await using github = await githubTools({
    "GET /contents/small": { body: file("small", numbered(3)) },
    "GET /contents/huge": { body: file("huge", huge) },
    "GET /contents/vast": { body: { ...file("vast", huge), size: 10_000_001 } },
    [`GET /git/blobs/${SHA}`]: { body: blob(Buffer.from(huge)) },
  });

  expect(await github.call("get_file", { path: "small", start_line: 2, end_line: 9 })).toMatchObject({
    content: "line 2\nline 3\n",
    start_line: 2,
    end_line: 3,
    total_lines: 3,
  });
  expect((await github.call("get_file", { path: "huge", start_line: 120_000 })).content).toBe("line 120000\n");
  expect((await github.fail("get_file", { path: "huge", start_line: 1 })).hint).toContain("120000 lines");
  expect((await github.fail("get_file", { path: "vast", end_line: 1 })).code).toBe("file-too-large");
  expect((await github.fail("get_file", { path: "small", start_line: 4 })).message).toContain("only 3 lines");
  expect((await github.fail("list_directory", { path: "small" })).code).toBe("not-a-directory");
});

test.each([
  ["get_file", { path: "../../issues" }],
  ["get_file", { path: "a", start_line: 3, end_line: 2 }],
  ["list_directory", { repo: ".." }],
  ["list_directory", { repo: "octo/cart" }],
  ["list_directory", { owner: "" }],
  ["list_directory", { limit: 101 }],
  ["list_directory", { branch: "main" }],
  ["list_issues", { limit: 0 }],
  ["get_issue", { issue_number: -1 }],
  ["get_pull_request_files", { pull_number: 1, limit: 51 }],
])("%s refuses %j before any request", async (tool, args) => {
  await using github = await githubTools({});

  await github.fail(tool, args);

  expect(github.requests).toEqual([]);
});
