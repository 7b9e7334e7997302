// Links the tests in the code to the tests that the runner reported.
import { groupBy } from "../../../core/collections.js";
import type { TestResult } from "../../../core/evidence.js";
import { escapeRegExp } from "../../../core/text.js";
import type * as t from "../../../syntax/terms.js";
import type { StaticTest } from "./assertions.js";
import { isScalar } from "./values.js";

function patternOf(title: t.Term): string {
  if (isScalar(title)) return escapeRegExp(title.value);
  return title.value === "join" ? title.args.map(patternOf).join("") : ".*";
}

/** The results of each test, of its cases and of its subtests. */
export function resultsByTest(
  tests: readonly StaticTest[],
  results: readonly TestResult[],
): Map<StaticTest, TestResult[]> {
  const declared = tests
    .filter(({ kind }) => kind === "test")
    .map((test) => ({
      test,
      patterns: test.titles.map((title) => new RegExp(`::${patternOf(title)}(\\[.*\\]| #\\d+)?(::|$)`, "s")),
    }));
  const byPath = groupBy(declared, ({ test }) => test.path);
  const byTest = new Map<StaticTest, TestResult[]>(tests.map((test) => [test, []]));
  for (const result of results) {
    const fits = (pattern?: RegExp) => pattern?.test(result.id.slice(result.file.length));
    const titled = byPath.get(result.file)?.filter(({ patterns }) => fits(patterns.at(-1))) ?? [];
    const grouped = titled.filter(({ patterns }) => patterns.every(fits));
    const named = grouped.filter(({ test }) => result.id === `${test.path}::${test.name}`);
    for (const { test } of [named, grouped, titled].find(({ length }) => length > 0) ?? [])
      byTest.get(test)?.push(result);
  }
  return byTest;
}
