import { chmodSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { openCheckout } from "../../src/git/checkout.js";
import { Trees } from "../../src/git/trees.js";
import { inspectPatch } from "../../src/patch/inspect.js";
import { MAX_PATCH_BYTES } from "../../src/patch/limits.js";
import { readPatch } from "../../src/patch/read.js";
import { TILL_BUG, TILL_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const inCrlf = (text) => text.replaceAll("\n", "\r\n");
const TOKEN = ["ghp", "a1B2".repeat(9)].join("_");
const repo = tempRepo({
  "till/prices.py": TILL_BUG,
  "dos.txt": "one\r\ntwo\r\n",
  "notes.sql": "-- old\nkeep\n",
  "old-secret.txt": TOKEN,
  "docs/up": { link: "../here/.." },
});
const trees = await Trees.open(await openCheckout(repo.root), repo.home);
const base = await trees.treeOf(repo.git("rev-parse", "HEAD"));
afterAll(() => repo[Symbol.asyncDispose]());

const inspect = (patch, allowed = []) => inspectPatch(trees, base, Buffer.from(patch), allowed);
const refusalsOf = async (patch, allowed) => (await inspect(patch, allowed)).refusals.map(({ code }) => code);
const added = (path) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n`;

const CHANGES = { "till/prices.py": `${TILL_FIX}\n\nVAT = 20\n`, "notes.sql": "++ new\nkeep\n" };
const CLEAN = repo.patch(CHANGES).toString();
const withoutGitHeaders = CLEAN.replace(/^(diff|index) .*\n/gm, "");

test.each([
  ["with CRLF", inCrlf(CLEAN)],
  ["with a BOM", `\ufeff${CLEAN}`],
  ["with no final newline", CLEAN.trimEnd()],
  ["with blank lines after it", `${CLEAN}\n\n\n`],
  ["in a fence, among prose and lists", `Here:\n\n\`\`\`diff\n${CLEAN}\`\`\`\n- rounds\n+ more\n`],
  ["in a fence, with CRLF", inCrlf(`\`\`\`\n${CLEAN}\`\`\`\n`)],
  ["before a list in prose", `${CLEAN}\n- It now rounds.\n- Nothing else changed.\n`],
  ["indented", CLEAN.replace(/^(?=.)/gm, "    ")],
  ["as mail", `From: a\nSubject: [PATCH] Round\n\n---\n a | 2 +-\n\n${CLEAN}-- \n2.39.5\n\n`],
  ["with no prefixes", CLEAN.replace(/ [ab]\//g, " ")],
  ["with other prefixes", CLEAN.replace(/ a\//g, " i/").replace(/ b\//g, " w/")],
  ["as a plain unified diff", withoutGitHeaders],
  ["as a plain unified diff with no prefixes", withoutGitHeaders.replace(/ [ab]\//g, " ")],
  ["with its blank context trimmed", CLEAN.replaceAll("\n \n", "\n\n")],
  ["with counts that are too large", CLEAN.replace(/@@ -3,\d+ \+3,\d+/, "@@ -3,40 +3,41")],
  ["with counts that are too small", CLEAN.replace(/@@ -3,\d+ \+3,\d+/, "@@ -3,4 +3,4")],
  ["with wrong line numbers", CLEAN.replace(/@@ -3,(\d+) \+3,/, "@@ -90,$1 +90,")],
  ["with no line numbers", CLEAN.replace(/@@ -3,.*/, "@@ ... @@")],
])("a patch saved %s is the same patch", async (_, saved) => {
  expect(saved).not.toBe(CLEAN);
  expect(await inspect(saved)).toEqual(await inspect(CLEAN));
});

test("a hunk with no context after it goes where it belongs, and not to the file's end", async () => {
  for (const hunk of ["@@ -1,0 +2 @@\n+new\n", "@@ -1 +1,2 @@\n -- old\n+new\n"]) {
    const { tree } = await readPatch(trees, base, Buffer.from(`--- a/notes.sql\n+++ b/notes.sql\n${hunk}`));
    expect(String(await trees.read(tree, "notes.sql"))).toBe("-- old\nnew\nkeep\n");
  }
});

test("a patch whose lines were padded is refused with that cause", async () => {
  expect((await inspect(CLEAN.replaceAll("\n", "  \n"))).refusals[0].message).toContain("spaces were added");
});

test("a line of spaces after a new file is no part of it", async () => {
  expect(await inspect(`${added("new.txt")}   \n`)).toEqual(await inspect(added("new.txt")));
});

test.each([
  ["colour codes", "\x1b[1mnew file mode 100644\x1b[m"],
  ["no-break spaces", "new\u00a0file\u00a0mode\u00a0100644"],
])("a header with %s is refused with that cause", async (cause, header) => {
  const { refusals } = await inspect(added("new.txt").replace("new file mode 100644", header));
  expect(refusals[0].message).toContain(cause);
});

test("a hunk that a stray line cuts in two is refused, and never applied in part", async () => {
  expect(
    await refusalsOf(CLEAN.replace("+VAT = 20", "+VAT =\n20\n+MORE = 1").replace(/@@ -3,4 \+3,\d+/, "@@ -3,4 +3,9")),
  ).toEqual(["does-not-apply"]);
});

test("a patch of a CRLF file applies whichever line ends an editor gave it", async () => {
  const patch = repo.patch({ "dos.txt": "one\r\n2\r\n" }).toString();
  for (const saved of [patch, patch.replaceAll("\r\n", "\n"), patch.replace(/\r?\n/g, "\r\n"), inCrlf(patch)]) {
    const { tree } = await readPatch(trees, base, Buffer.from(saved));
    expect(String(await trees.read(tree, "dos.txt"))).toBe("one\r\n2\r\n");
  }
});

test.each(
  [
    ["empty-patch", "\n"],
    ["not-a-patch", "I fixed it."],
    ["not-a-patch", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
    ["does-not-apply", CLEAN.replace("raise ValueError", "raise  ValueError")],
    ["forbidden-path", added("../outside")],
    ["forbidden-path", added(".git/hooks/post-checkout")],
    ["forbidden-path", added("sub/.GIT/config")],
    ["patch-too-large", "x".repeat(MAX_PATCH_BYTES + 1)],
    ["link-leaves-repository", repo.patch({ out: { link: "../outside" } })],
    ["link-leaves-repository", repo.patch({ out: { link: "/etc" } })],
    ["link-leaves-repository", repo.patch({ out: { link: ".git/config" } })],
    ["link-leaves-repository", repo.patch({ here: { link: "." } })],
    ["secret-in-patch", repo.patch({ "key.py": `KEY = "${TOKEN}"\n` })],
  ].map(([code, patch], index) => ({ code, patch, index })),
)("patch $index is refused as $code", async ({ code, patch }) => {
  expect(await refusalsOf(patch)).toEqual([code]);
});

test("a link that stays inside, a secret that only moves and a change of mode are not refused", async () => {
  chmodSync(join(repo.root, "notes.sql"), 0o755);
  const patch = repo.patch({
    "docs/prices": { link: "../till/prices.py" },
    "old-secret.txt": null,
    "moved.txt": `key: ${TOKEN}\n`,
  });
  expect(await refusalsOf(patch)).toEqual([]);
});

test.each([
  [["till/prices.py", "notes.sql"], []],
  [["./till/", "*.sql"], []],
  [["**"], []],
  [["."], []],
  [["til", "notes.sql"], ["out-of-scope"]],
  [["*.py", "notes.sql"], ["out-of-scope"]],
])("allowing %j gives %j", async (allowed, refusals) => {
  expect(await refusalsOf(CLEAN, allowed)).toEqual(refusals);
});

test("a diff of any bytes under any names reads back as the tree that it was made from", async () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab \"\\'é日-+\t\n*"), minLength: 1, maxLength: 5 });
  const line = fc.constantFrom(
    "",
    " ",
    "a",
    "\r",
    "a\r",
    "-- ",
    "- ",
    "-- a",
    "++ b",
    "@@ -1 +1 @@",
    "```",
    "\\",
    "diff --git a b\r",
    "\xff",
  );
  const text = fc.array(line, { maxLength: 8 }).map((lines) => Buffer.from(lines.join("\n"), "latin1"));
  const content = fc.option(fc.oneof(text, text, text, fc.uint8Array()), { nil: undefined });
  const files = fc.uniqueArray(fc.tuple(fc.constantFrom("", "a/", "b/"), name, content, content), {
    selector: (file) => file[0] + file[1],
    minLength: 1,
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(files, async (drawn) => {
      const sideOf = (side) =>
        trees.withFiles(base, new Map(drawn.map((file) => [`${file[0]}${file[1]}.x`, file[side]])));
      const [from, to] = await Promise.all([sideOf(2), sideOf(3)]);
      fc.pre(from !== to);
      expect(await readPatch(trees, from, await trees.diff(from, to))).toEqual({ tree: to });
    }),
    { seed: 11, numRuns: 40 },
  );
});
