import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.js";

const read = (path) => readFileSync(packagePath(path), "utf8");
const filesIn = (folder, pattern) =>
  readdirSync(packagePath(folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

const DOCS = filesIn("docs", /\.md$/);

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

/** As GitHub makes it. */
const anchorOf = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

function exists(target) {
  const [path, anchor] = target.split("#");
  return existsSync(packagePath(path)) && (!anchor || tokensOf(path, "heading").map(anchorOf).includes(anchor));
}

function targetsOf(page) {
  return tokensOf(page, "link", "image")
    .filter(({ href }) => !/^\w+:/.test(href))
    .map(({ href }) => (href.startsWith("#") ? page + href : join(dirname(page), href)));
}

test.each(["README.md", "CONTRIBUTING.md", ...DOCS])("every link in %s leads to a file and a heading", (page) => {
  expect(targetsOf(page).filter((target) => !exists(target))).toEqual([]);
});

test("the README links to every page", () => {
  expect(targetsOf("README.md")).toEqual(expect.arrayContaining(DOCS));
});

test("every page that a message, a comment or a setting names exists", () => {
  const code = ["src", "web", "bench", "scripts", "action"].flatMap((folder) => filesIn(folder, /\.(tsx?|js|sh)$/));
  const files = [...code, "action.yml", "compose.yaml", "Dockerfile", ".env.example", "package.json"];
  const named = files.flatMap((file) => read(file).match(/\bdocs\/[\w-]+\.md(#[\w-]+)?/g) ?? []);
  expect(named).toContain("docs/sandboxes.md");
  expect(named.filter((target) => !exists(target))).toEqual([]);
});
