// Turns a patch's reach into the parts of the suite to run.
import { groupBy, unique } from "../../core/collections.js";
import { type LoadError, namesTest, type Suite, type TestResult } from "../../core/evidence.js";
import { isWithin } from "../../core/paths.js";
import type { ProofOptions } from "../../core/proof.js";
import { isPlainStep } from "../../project/run-plan.js";
import type { Selection } from "../../project/runner.js";
import type { KnownBase, Reach } from "./reach.js";
import { millisecondsIn } from "./test-map.js";

/** More do not fit on a command line. */
const MOST_FILES = 1000;
const LIKELIEST_SHARE = 0.05;
const LEAST_SAVING_MS = 2000;
const LEAST_SAVING_SHARE = 0.2;

/** Part of a suite that stands for the whole of it. Steps that give only an exit code are always in it. */
export type Scope = Required<Pick<Selection, "files" | "leftOut">>;

export function includedIn({ files, leftOut }: Scope): (test: Pick<TestResult, "id" | "file">) => boolean {
  const [chosen, omitted] = [new Set(files), new Set(leftOut)];
  return ({ id, file }) => chosen.has(file) && !omitted.has(id);
}

/** These whole files, and these tests of others. */
function scopeOf(suite: Suite | undefined, files: Iterable<string>, ids: ReadonlySet<string>): Scope {
  const whole = new Set(files);
  const others = suite?.tests.filter(({ file }) => !whole.has(file)) ?? [];
  const partly = new Set(others.filter(({ id }) => ids.has(id)).map(({ file }) => file));
  const leftOut = others.filter(({ id, file }) => partly.has(file) && !ids.has(id)).map(({ id }) => id);
  return { files: [...whole, ...partly].sort(), leftOut };
}

type Timings = Pick<KnownBase, "suite" | "traces">;

/** A test with no time of its own is taken to be an average one. */
function timerOf({ suite, traces }: Timings): (test: TestResult) => number {
  const times = millisecondsIn(traces);
  return ({ id }) => times.get(id) ?? (suite ? suite.duration_ms / suite.tests.length : 0);
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export function millisecondsOfTests(known: Timings, tests: readonly TestResult[]): number {
  return sum(tests.map(timerOf(known)));
}

export function millisecondsOf(known: Timings, scope: Scope): number | undefined {
  return known.suite && millisecondsOfTests(known, known.suite.tests.filter(includedIn(scope)));
}

/** The tests that a patch reaches, and those that the options speak of. Otherwise, why that is all of them. */
export function affectedScope(
  reach: Reach,
  { suite }: KnownBase,
  testFiles: ReadonlySet<string>,
  { expect_fix, require_fix }: Pick<ProofOptions, "expect_fix" | "require_fix">,
): Scope | string {
  const tests = suite?.tests ?? [];
  const files = new Set(reach.files.keys());
  const ids = new Set(reach.tests.keys());
  for (const name of expect_fix) {
    const file = name.split("::", 1)[0] ?? "";
    const named = tests.filter(({ id }) => namesTest(name, id));
    if (named.length === 0 && !testFiles.has(file)) return `no known test is called ${name}`;
    for (const each of named.length > 0 ? named.map((test) => test.file) : [file]) files.add(each);
  }
  if (require_fix === "if-failing") {
    if (!suite) return "a fix is required if any test fails on the base";
    for (const { file } of [...tests.filter(({ outcome }) => outcome === "failed"), ...suite.load_errors])
      files.add(file);
  }
  // A verdict must rest on some test that passes.
  const passing = tests.filter(({ outcome }) => outcome === "passed");
  if (suite && !passing.some(({ id, file }) => ids.has(id) || files.has(file))) ids.add(passing[0]?.id ?? "");
  if (files.size + ids.size === 0) files.add([...testFiles][0] ?? "");
  const scope = scopeOf(suite, files, ids);
  const isAll = scope.leftOut.length === 0 && [...testFiles].every((file) => scope.files.includes(file));
  return isAll || scope.files.length > MOST_FILES ? "the patch reaches them all, or nearly" : scope;
}

/** The tests that are likeliest to break, in a share of the suite's time. Undefined if none fits. */
export function likeliestScope(reach: Reach, known: KnownBase, share = LIKELIEST_SHARE): Scope | undefined {
  const { suite } = known;
  if (!suite) return undefined;
  const time = timerOf(known);
  const timed = new Set(millisecondsIn(known.traces).keys());
  const candidates = suite.tests.flatMap((test) => {
    const distance = reach.tests.get(test.id) ?? reach.files.get(test.file);
    return distance === undefined || test.outcome !== "passed" ? [] : [{ test, distance }];
  });
  // Only a traced runner can leave out single tests.
  const units = [...groupBy(candidates, ({ test }) => (timed.has(test.id) ? test.id : test.file)).values()].map(
    (unit) => ({
      tests: unit.map(({ test }) => test),
      distance: Math.min(unit[0]?.distance ?? 0, 99),
      ms: sum(unit.map(({ test }) => time(test))),
    }),
  );
  const ids = new Set<string>();
  const files = new Set<string>();
  const loaded = new Set<string>();
  // What no test's own time explains is mostly the loading of files.
  const loadMs =
    Math.max(0, suite.duration_ms - sum(suite.tests.map(time))) / groupBy(suite.tests, ({ file }) => file).size;
  let left = suite.duration_ms * share;
  for (const { tests, ms } of units.sort((a, b) => a.distance - b.distance || a.ms - b.ms)) {
    const isFirst = ids.size + files.size === 0;
    const mostForFirst = suite.duration_ms * (timed.size > 0 ? 0.25 : 0.9);
    const { file = "" } = tests[0] ?? {};
    const cost = loaded.has(file) ? ms : ms + loadMs;
    if ((isFirst ? ms > mostForFirst : cost > left) || files.size >= MOST_FILES) continue;
    left -= cost;
    loaded.add(file);
    for (const { id, file } of tests) timed.has(id) ? ids.add(id) : files.add(file);
  }
  const isAll = suite.tests.every(({ file }) => files.has(file));
  return ids.size + files.size > 0 && !isAll ? scopeOf(suite, files, ids) : undefined;
}

export function reachWithin({ files, tests }: Reach, isNear: (distance: number) => boolean): Reach {
  const near = (distances: Map<string, number>) => new Map([...distances].filter(([, distance]) => isNear(distance)));
  return { files: near(files), tests: near(tests) };
}

/** The changed test files, and the tests that are named after changed code. */
export const namesakesIn = (reach: Reach): Reach => reachWithin(reach, (distance) => distance < 1);

/**
 * Parts that together are the whole suite, or none if that would save little. Each has all the tests that the patch
 * reaches, so a test that one of those disturbs still runs after it.
 */
export function shardsOf(reach: Reach, known: KnownBase, count: number): Scope[] {
  const { suite, traces } = known;
  if (!suite || reach.whyAll || count < 2 || suite.endings?.length !== 1 || !traces[0]?.is_divisible) return [];
  const time = timerOf(known);
  const others = suite.tests.filter(({ id, file }) => !reach.files.has(file) && !reach.tests.has(id));
  const total = sum(others.map(time));
  const parts = Array.from({ length: count }, () => ({ files: [] as string[], ms: 0 }));
  let done = 0;
  for (const [file, tests] of groupBy(others, (test) => test.file)) {
    const ms = sum(tests.map(time));
    const part = parts[Math.min(count - 1, Math.floor(((done + ms / 2) / total) * count))];
    part?.files.push(file);
    if (part) part.ms += ms;
    done += ms;
  }
  const saving = total - Math.max(...parts.map(({ ms }) => ms));
  if (saving < Math.max(LEAST_SAVING_MS, suite.duration_ms * LEAST_SAVING_SHARE)) return [];
  const common = [...reach.files.keys(), ...suite.load_errors.map(({ file }) => file)];
  return parts
    .filter(({ files }) => files.length > 0)
    .map(({ files }) => scopeOf(suite, [...common, ...files], new Set(reach.tests.keys())));
}

/** What a whole baseline says of a scope, and of whatever else the runner chose to run in `others`. */
export function narrowed(baseline: Suite, scope: Scope, others: readonly Suite[]): Suite {
  const isIn = includedIn(scope);
  const ran = new Set(others.flatMap(({ tests }) => tests.map(({ id }) => id)));
  const files = unique([
    ...scope.files,
    ...others.flatMap((each) => [...each.tests, ...each.load_errors].map(({ file }) => file)),
  ]);
  const isMet = ({ file }: LoadError) => files.some((each) => isWithin(each, file));
  return {
    ...baseline,
    tests: baseline.tests.filter((test) => isIn(test) || ran.has(test.id) || isPlainStep(test)),
    load_errors: baseline.load_errors.filter(isMet),
  };
}
