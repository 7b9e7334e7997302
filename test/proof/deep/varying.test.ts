import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeSubmission } from "../../../src/agents/prompts.js";
import { describeComparisons } from "../../../src/core/deep-findings.js";
import { withoutTests } from "../../../src/core/proof.js";
import { node } from "../../../src/ecosystems/node/index.js";
import { python } from "../../../src/ecosystems/python/index.js";
import { disagreementOf } from "../../../src/proof/deep/behaviour/disagreement.js";
import { sharesOf } from "../../../src/proof/deep/behaviour/explore.js";
import { hintsFrom } from "../../../src/proof/deep/behaviour/hints.js";
import { matchesOf } from "../../../src/proof/deep/behaviour/patterns.js";
import { simplerCalls } from "../../../src/proof/deep/behaviour/shrink.js";
import { withSyntax } from "../../../src/syntax/parse.js";

test.each([String.raw`^[^\x00-\x7f]+$`, String.raw`\bv(?=\d)\d{2}(\.[^.]+)*`, "[^a-z]-(a|b){3}"])(
  "texts are made that match %s",
  (pattern) => {
    for (const text of fc.sample(matchesOf(pattern), { numRuns: 50, seed: 1 }))
      expect(text).toMatch(new RegExp(pattern));
  },
);

test("a pattern gives no texts if it is broken, if nothing matches it, or if its matches are vast", () => {
  for (const pattern of [
    "(",
    "a{999999999}",
    String.raw`a[^\s\S]`,
    "((a{99}){99}){99}",
    `${"(".repeat(99)}a${")+".repeat(99)}`,
  ])
    expect(matchesOf(pattern)).toBeUndefined();
});

test("a private name that the patch drops is never tried as a key", () => {
  const constants = (...names) => ({ texts: [], numbers: [], patterns: [], names });
  const { changed, nearby } = hintsFrom(constants("load"), [[constants("_has_hooks", "many"), constants()]]);
  expect([changed.names, nearby.names]).toEqual([["many"], ["load", "many"]]);
});

test("source code gives back the value that it was written from, in both languages", () => {
  const texts = [fc.string({ unit: "binary" }), fc.constant("__proto__")];
  const data = fc.sample(fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }), { numRuns: 200, seed: 2 });
  data.push(...fc.sample(fc.dictionary(fc.oneof(...texts), fc.integer()), { numRuns: 50, seed: 2 }));
  const toValue = (it) =>
    Array.isArray(it) || typeof it !== "object" || !it
      ? (it?.map?.(toValue) ?? it)
      : { entries: Object.entries(it).map(([key, each]) => [key, toValue(each)]) };
  const wanted = JSON.parse(JSON.stringify(data));
  expect(JSON.stringify(Function(`return ${node.behaviour.sourceOf(toValue(wanted))}`)())).toBe(JSON.stringify(wanted));
  const input = `import json; print(json.dumps(${python.behaviour.sourceOf(toValue(wanted))}))`;
  expect(JSON.stringify(JSON.parse(execFileSync("python3", { input, encoding: "utf8" })))).toBe(JSON.stringify(wanted));
});

test("an edited function gets half of the calls, however many functions use it", () => {
  const subjects = [true, false, false, false, false].map((isEdited) => ({ isEdited }));
  expect(sharesOf(subjects)).toEqual([0.5, 0.125, 0.125, 0.125, 0.125]);
  expect(sharesOf(subjects.slice(1, 3))).toEqual([0.5, 0.5]);
});

test("a call shrinks to one that came before it", () => {
  const [on, add] = [{ code: "basket" }, { callee: "add", args: [] }];
  expect(simplerCalls({ callee: "total", on, args: [], earlier: [add] })).toContainEqual({ ...add, on, earlier: [] });
});

test("a private function is not taken for the anonymous export of a file with its name", async () => {
  const source = "function join(items, prefix) {}\nmodule.exports = function (items) {};\n";
  const found = await withSyntax("javascript", source, (root) =>
    node.behaviour.definitionsIn(root, "lib/join.js").map(({ name, example }) => [name, example?.args.length]),
  );
  expect(found).toEqual([
    ["join", undefined],
    ["join", 1],
  ]);
});

const stumbles = (raises) => ({ raises, message: "", isAccidental: true });

test.each([
  [{ returns: "1" }, { returns: "1" }, undefined],
  [{ returns: "1" }, stumbles("TypeError"), "new_error"],
  [stumbles("TypeError"), stumbles("AttributeError"), undefined],
  [stumbles("TypeError"), { raises: "ValueError", message: "no" }, "other_error"],
  [{ raises: "old.Bad", message: "no" }, { raises: "new.Bad", message: "no" }, undefined],
])("%j and then %j is a difference of the kind %s", (before, after, kind) => {
  expect(disagreementOf({ views: { "\0": before } }, { views: { "\0": after } })?.kind).toBe(kind);
  expect(disagreementOf({ views: { "\0": before }, unavailable: "new" }, { views: { "\0": after } })).toBeUndefined();
});

test("an auditor is told of differences and surviving mutants", () => {
  const difference = { setup: [], expression: "f(0)", before: { returns: "1" }, after: { raises: "E", message: "no" } };
  const judgement = {
    ...withoutTests("INCONCLUSIVE", []),
    differences: [difference],
    surviving_mutants: [{ path: "a.js", line: 2, original: "a < b", replacement: "a <= b" }],
  };
  const context = describeSubmission({ task: "A task", allowed_paths: [], diff: "", judgement });
  expect(context).toContain("`f(0)` returned `1`, now raises `E: no`");
  expect(context).toContain("a.js:2 `a < b` could be `a <= b` and no test would notice");
});

test("a function that answered calls is not said to be one that could not be called", () => {
  const place = { path: "a.py", line: 1, function: "f", status: "not_called", why: "so" };
  expect(describeComparisons([0, 9].map((calls) => ({ ...place, calls })))).toEqual([
    "`f`: could not be called: `so`",
    "`f`: could not be compared: `so`",
  ]);
});
