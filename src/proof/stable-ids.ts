// Test IDs that differ on each run, because they hold a random value, an address or the time.
import { groupBy } from "../core/collections.js";
import type { Report, TestResult } from "../core/evidence.js";
import type { Selection } from "../project/runner.js";

/** The IDs of one file that start and end alike, and vary in between. */
export interface IdPattern {
  file: string;
  prefix: string;
  suffix: string;
  /** Those that fit and were the same in two runs. */
  stable: ReadonlySet<string>;
}

const VARYING = "…";

export const isRenamed = (id: string) => new RegExp(`${VARYING}\\d`).test(id);

/** The tests of `report` that `other` lacks. */
export function missingFrom(other: Pick<Report, "tests">, report: Pick<Report, "tests">): TestResult[] {
  const ids = new Set(other.tests.map(({ id }) => id));
  return report.tests.filter(({ id }) => !ids.has(id));
}

/** Two values may share their first words by luck, as two times share their date: no word with a digit is trusted. */
function sharedStart(first: readonly string[], second: readonly string[]): string[] {
  const shared = first.slice(0, first.findIndex((piece, index) => piece !== second[index]) >>> 0);
  const name = shared.findLastIndex((piece) => /^(::|\[|\])$/.test(piece)) + 1;
  return shared.slice(0, shared.findIndex((piece, index) => index >= name && /\d/.test(piece)) >>> 0);
}

function patternOf(file: string, first: string, second: string): Pick<IdPattern, "prefix" | "suffix"> {
  const pieces = (id: string) => id.slice(file.length).match(/::|[\p{L}\p{N}]+|./gsu) ?? [];
  const [a, b] = [pieces(first), pieces(second)];
  const start = sharedStart(a, b);
  const end = sharedStart(a.slice(start.length).reverse(), b.slice(start.length).reverse()).reverse();
  return { prefix: file + start.join(""), suffix: end.join("") };
}

/** From two runs of the same code. In a file that has as many tests each time, those that differ pair up in order. */
export function unstableIdsIn(first: Pick<Report, "tests">, second: Pick<Report, "tests">): IdPattern[] {
  const gone = missingFrom(second, first);
  const come = groupBy(missingFrom(first, second), ({ file }) => file);
  const stable = new Set(missingFrom({ tests: gone }, first).map(({ id }) => id));
  const patterns = [...groupBy(gone, ({ file }) => file)].flatMap(([file, tests]) =>
    come.get(file)?.length === tests.length
      ? tests.map(({ id }, index) => ({ file, stable, ...patternOf(file, id, come.get(file)?.[index]?.id ?? "") }))
      : [],
  );
  const distinct = [...new Map(patterns.map((each) => [`${each.prefix}${VARYING}${each.suffix}`, each])).values()];
  return distinct.sort((a, b) => b.prefix.length + b.suffix.length - a.prefix.length - a.suffix.length);
}

/** Each varying part gives way to the test's place among its like. */
export function withStableIds<T extends Report>(report: T, patterns: readonly IdPattern[]): T {
  if (patterns.length === 0) return report;
  const byFile = groupBy(patterns, ({ file }) => file);
  const counts = new Map<IdPattern, number>();
  const tests = report.tests.map((test) => {
    const { id, file } = test;
    const pattern = byFile
      .get(file)
      ?.find(({ prefix, suffix, stable }) => id.startsWith(prefix) && id.endsWith(suffix) && !stable.has(id));
    if (!pattern) return test;
    counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
    return { ...test, id: `${pattern.prefix}${VARYING}${counts.get(pattern)}${pattern.suffix}` };
  });
  return { ...report, tests };
}

/** No runner knows such a test by its stable ID, so its whole file runs. */
export function selectable(selection: Selection, patterns: readonly IdPattern[]): Selection {
  return patterns.some(({ file }) => selection.files.includes(file)) ? { ...selection, ids: undefined } : selection;
}
