import fc from "fast-check";
import { expect, test } from "vitest";
import { editableText, replaceOnce } from "../../src/patch/edits.js";

const edit = (text, original, replacement) =>
  replaceOnce("f", Buffer.from(text, "latin1"), original, replacement).toString("latin1");

test.each([
  ["CRLF", "a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"],
  ["CRLF, for a snippet of one line", "a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n"],
  ["Latin-1", "caf\xe9 = 1\n", "café = 1", "thé = 2", "th\xe9 = 2\n"],
  ["a BOM", "\xef\xbb\xbfa\n", "a", "b", "\xef\xbb\xbfb\n"],
  ["no final newline", "a\nb", "a", "c", "c\nb"],
  ["$& in the new text", "a\n", "a", "$& $1 $$", "$& $1 $$\n"],
])("an edit keeps %s", (_, text, original, replacement, expected) => {
  expect(edit(text, original, replacement)).toBe(expected);
});

test.each([
  ["abc", "x", "y", /does not hold/],
  ["a a", "a", "y", /more than once/],
  ["aaa", "aa", "y", /more than once/],
  ["abc", "", "y", /empty/],
  ["caf\xe9", "caf", "日", /cannot hold/],
])("in %j, replacing %j is refused", (text, original, replacement, message) => {
  expect(() => edit(text, original, replacement)).toThrow(message);
});

test("the bytes around a snippet never change", () => {
  fc.assert(
    fc.property(fc.uint8Array(), fc.uint8Array(), (head, tail) => {
      const around = (word) => Buffer.concat([head, Buffer.from(word), tail]);
      expect(editableText(around("SNIPPET"))).toContain("SNIPPET");
      expect(replaceOnce("f", around("SNIPPET"), "SNIPPET", "NEW")).toEqual(around("NEW"));
    }),
    { seed: 3 },
  );
});
