import fc from "fast-check";
import { expect, test } from "vitest";
import { shellLine } from "../../src/core/shell.js";
import { ecosystems } from "../../src/ecosystems/ecosystems.js";
import { startIn, textsIn } from "../../src/project/shell/calls.js";
import { callsIn } from "../../src/project/shell/follow.js";

const files = { paths: [], has: () => false, oid: () => undefined, text: async () => undefined };
const calls = (line) => callsIn({ files, ecosystems }, line, startIn(""));

test("a shell line gives back the words that it was made of", async () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom(..."ab '\"\\$&|;()#<>`*é") }));
  const property = fc.asyncProperty(words, async (texts) => {
    expect((await calls(shellLine("run", ...texts))).map((call) => textsIn(call.words))).toEqual([["run", ...texts]]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ["a && b; c\nd # e", ["a", "b", "c", "d"]],
  ["a 'x && y' \\\n z && b", ["a x && y z", "b"]],
  ["(cd x && a) && b", ["in x: a", "b"]],
  ["export A=1 && B=2 a; b", ["A=1 B=2 a", "A=1 b"]],
  ["a && b 2>&1 | tee log", ["a", "b"]],
  ["a && b > out && c", ["a", "b, and as written: b > out", "c"]],
  ["a && b | grep x", ["a", "b, and as written: b | grep x"]],
  ["a || exit 1; b", ["a", "b"]],
  ["a && b || c; d", ["as written: a && b || c", "d"]],
  ["if a; then b; fi; c", ["as written: if a; then b; fi", "c"]],
  ["cat <<E | a\nx && y\nE\nb", ["cat, and as written: cat <<E | a\nx && y\nE", "b"]],
  ["if a; then cd x; fi; c", ["as written: if a; then cd x; fi; c"]],
  ['cd "$X" && a', ['as written: cd "$X" && a']],
  [". ./env.sh && a", ["as written: . ./env.sh && a"]],
  ["server & a; kill $!", ["as written: server & a; kill $!"]],
  ["a 'b", ["as written: a 'b"]],
  ["a test/**/*.js $(b c)", ["a test/**/*.js $(b c)"]],
])("%j", async (line, expected) => {
  const shown = (await calls(line)).map((call) =>
    call.words.length === 0
      ? `as written: ${call.line}`
      : `${call.folder && `in ${call.folder}: `}${textsIn([...call.variables, ...call.words]).join(" ")}${call.feedsOutput ? `, and as written: ${call.line}` : ""}`,
  );
  expect(shown).toEqual(expected);
});
