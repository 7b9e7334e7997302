import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf } from "../../web/diff/bytes.js";
import { filesOf, sideBySide } from "../../web/diff/files.js";
import { remarksOf } from "../../web/diff/remarks.js";
import { tokensOf } from "../../web/diff/tokens.js";
import { visible } from "../../web/format.js";
import { tempRepo } from "../support/repo.js";

test("every line has its own number and text, and is shown once in either layout", () => {
  const file = fc.array(fc.constantFrom("a", "b", "", "-- c", "++ d", "@@ e", "\\ f"), { maxLength: 30 });
  const joined = (lines) => lines.map((line) => `${line}\n`).join("");
  const holds = fc.property(file, file, (before, after) => {
    const body = createTwoFilesPatch("a/x", "b/x", joined(before), joined(after)).replace(/^=+\n/, "");
    for (const { lines } of filesOf(`diff --git a/x b/x\n${body}`)[0].hunks) {
      for (const line of lines) {
        if (line.kind !== "added") expect(line.text).toBe(before[line.before - 1]);
        if (line.kind !== "removed") expect(line.text).toBe(after[line.after - 1]);
      }
      const side = (index) => sideBySide(lines).flatMap((row) => row[index] ?? []);
      expect(side(0)).toEqual(lines.filter(({ kind }) => kind !== "added"));
      expect(side(1)).toEqual(lines.filter(({ kind }) => kind !== "removed"));
    }
  });
  fc.assert(holds, { seed: 1 });
});

test("odd names, renames, links, binary files and line ends are shown for what they are", async () => {
  await using repo = tempRepo({ "a b.js": "same\n", "crlf.txt": "x\n", "gone.txt": "old\n" });
  const patch = repo.patch({
    "a b.js": null,
    'c "é".js': "same\n",
    "crlf.txt": "x\r\n",
    "gone.txt": null,
    link: { link: "crlf.txt" },
    "logo.png": Buffer.from([0, 1, 2]),
  });
  const shown = filesOf(patch.toString()).map(({ path, facts, hunks }) => [
    path,
    facts,
    hunks.flatMap(({ lines }) => lines.map(({ text }) => text)),
  ]);
  expect(shown).toEqual([
    ['c "é".js', ["renamed from a b.js"], []],
    ["crlf.txt", [], ["x", "x␍"]],
    ["gone.txt", ["deleted"], ["old"]],
    ["link", ["new", "symbolic link"], ["crlf.txt"]],
    ["logo.png", ["new"], []],
  ]);
  expect(filesOf("Here is the fix!")).toBeUndefined();
});

test("colouring never changes a line's text", () => {
  const path = fc.constantFrom("a.py", "a.tsx", "a.html", "a.md", "a.rs", "Makefile", "a.constructor");
  const line = fc.string({
    unit: fc.constantFrom("<", ">", "&amp;", '"', "'", "#", "/", " ", "if", "1", "😀", "\u00a0"),
  });
  const keeps = fc.property(path, line, line, (path, text, other) => {
    expect(
      tokensOf(path, text, other)
        .map((token) => token.text)
        .join(""),
    ).toBe(text);
  });
  fc.assert(keeps, { seed: 1, numRuns: 300 });
});

test("findings, unproven hunks and unrun lines have their places", () => {
  const findings = ["src/cart.jsx:12 rounds twice", "In `src/cart.js`, line 4 leaks", "No test for it"];
  const remarks = remarksOf("a", {
    reasons: [],
    warnings: [],
    not_run: [],
    edited_tests: [],
    changed_files: ["src/cart.js", "src/cart.jsx"],
    review: { decision: "REQUEST_CHANGES", findings },
    unproven: [{ path: "src/cart.js", start_line: 2, end_line: 3 }],
    unrun: [{ path: "src/cart.js", start_line: 9, end_line: 9 }],
  });
  expect(remarks.map(({ label, path, line }) => [label, path, line])).toEqual([
    ["Review", "src/cart.jsx", 12],
    ["Review", "src/cart.js", 4],
    ["Review", undefined, undefined],
    ["Unproven", "src/cart.js", 2],
    ["Never run", "src/cart.js", 9],
  ]);
});

test("every byte can be told from the text that is shown", () => {
  const pieces = fc.constantFrom([0x61], [0xe9], [0xc3], [0xa9], [0xc3, 0xa9], [0xf0, 0x9f], [0x98, 0x80], [0xff]);
  const holds = fc.property(fc.array(pieces), (given) => {
    const parts = visible(textOf(Uint8Array.from(given.flat()))).split(/\\x(..)/);
    const bytes = parts.flatMap((part, index) => [...Buffer.from(part, index % 2 ? "hex" : "utf8")]);
    expect(bytes).toEqual(given.flat());
  });
  fc.assert(holds, { seed: 1 });
  expect(visible("é 日本\t😀\n")).toBe("é 日本\t😀\n");
});
