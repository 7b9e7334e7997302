import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { openCheckout } from "../../src/git/checkout.js";
import { Trees } from "../../src/git/trees.js";
import { readPatch } from "../../src/patch/read.js";
import { tempRepo } from "../support/repo.js";

const numbered = (word) => Array.from({ length: 12 }, (_, index) => `${word} line number ${index}\n`).join("");
const [A, B, NEW] = ["a", "b", "new"].map((word) => numbered(word).repeat(3));
const repo = tempRepo({ "a.txt": A, "b.txt": B });
const start = repo.git("rev-parse", "HEAD");
const trees = await Trees.open(await openCheckout(repo.root), repo.home);
const base = await trees.treeOf(start);
afterAll(() => repo[Symbol.asyncDispose]());

const read = (text) => readPatch(trees, base, Buffer.from(text));
const mails = (...flags) => `${repo.git("format-patch", "--stdout", "-M", ...flags, start)}\n`;

/** Commits each step on the base, and returns the tree that they end in. */
function commitAll(steps, message = "Change\n\n- one\n+ two\n\n```\ncode\n```") {
  repo.git("reset", "--quiet", "--hard", start);
  for (const step of steps) repo.commit(step, message);
  return { tree: repo.git("rev-parse", "HEAD^{tree}") };
}

const FORMS = {
  mails: () => mails(),
  "a cover letter with an interdiff": () => mails("--cover-letter", "--interdiff=HEAD~1"),
  "no signatures": () => mails("--no-signature"),
  "no prefixes": () => mails("--no-prefix"),
  "CRLF and a BOM": () => `\ufeff${mails().replaceAll("\n", "\r\n")}`,
  "a log": () => `${repo.git("log", "-p", "-M", "--reverse", `${start}..`)}\n`,
  "joined diffs": () => `${repo.git("log", "-p", "-M", "--reverse", "--format=", `${start}..`)}\n`,
};

test.each([
  ["adds a file and deletes it", [{ "new.txt": NEW, "a.txt": `${A}more\n` }, { "new.txt": null }]],
  ["adds a file and renames it", [{ "né w.txt": NEW }, { "né w.txt": null, "lib/moved.txt": NEW }]],
  ["edits a line twice", [{ "a.txt": `${A}one\n` }, { "a.txt": `${A}two\n` }]],
  ["edits a file and deletes it", [{ "a.txt": `${A}one\n` }, { "a.txt": null }]],
  ["edits a file and renames it", [{ "a.txt": `${A}one\n` }, { "a.txt": null, "c.txt": `${A}one\n` }]],
  ["deletes a file and adds it again", [{ "a.txt": null }, { "a.txt": NEW }]],
])("a series that %s ends in its last commit's tree, however it is saved", async (_, steps) => {
  const expected = commitAll(steps);
  for (const [form, save] of Object.entries(FORMS)) expect(await read(save()), form).toEqual(expected);
});

test("plain unified diffs that were joined apply in order", async () => {
  const expected = commitAll([{ "new.txt": NEW, "a.txt": `${A}more\n` }, { "new.txt": null }]);
  expect(await read(FORMS["joined diffs"]().replace(/^(diff|index|new file|deleted file) .*\n/gm, ""))).toEqual(
    expected,
  );
});

test("one diff that swaps two files, or copies one that it also edits, is not cut in two", async () => {
  for (const step of [
    { "a.txt": B, "b.txt": A },
    { "a.txt": `edited\n${A}`, "c.txt": A },
  ]) {
    const expected = commitAll([step]);
    const diff = `${repo.git("diff", "-B", "-C", start)}\n`;
    expect(diff).toMatch(/^(rename|copy) from/m);
    expect(await read(diff)).toEqual(expected);
  }
});

test("a mail that does not apply or cannot be read refuses the series, and is named", async () => {
  commitAll([{ "a.txt": `${A}one\n` }, { "b.txt": `${B}two\n` }]);
  expect((await read(mails().replace(" b line number 11", " other"))).refusal).toMatchObject({
    code: "does-not-apply",
    message: expect.stringContaining("at part 2 of 2"),
  });
  const cutOff = mails().slice(0, mails().lastIndexOf("diff --git"));
  expect((await read(cutOff)).refusal).toMatchObject({
    code: "not-a-patch",
    message: expect.stringContaining("at part 2 of 2"),
  });
});

test("any series ends in its last commit's tree", async () => {
  const content = fc.constantFrom(null, "", A, B, NEW, `${NEW}more\n`, "dos\r\n", Buffer.from([0, 1]));
  const step = fc.dictionary(fc.constantFrom("a.txt", "b.txt", "c.txt", "d/e.txt"), content, { minKeys: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
      const expected = commitAll([{ "first.txt": "1\n" }, ...steps]);
      expect(await read(mails("--always"))).toEqual(expected);
    }),
    { seed: 14, numRuns: 15 },
  );
});
