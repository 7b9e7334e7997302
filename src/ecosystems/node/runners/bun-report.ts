// Bun's JUnit report has the outcomes. Only its printed output has the messages, and the files that did not load.
import type { Report, TestResult } from "../../../core/evidence.js";
import { junitCases } from "../../../project/results/junit.js";
import { MESSAGE_LIMIT, numbered } from "../../../project/results/reports.js";

const FILE_HEADING = /^(\S.*\.[cm]?[jt]sx?):\n/m;
const UNHANDLED = /^# Unhandled error between tests\n-{9,}\n(.*?)^-{9,}$/gms;
const RESULT_LINE = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/m;
/** Bun reports a failed `beforeAll` or `afterAll` as a test of this name. */
const HOOK = "(unnamed)";

interface Printed {
  unhandled: string[];
  /** By the test's names, joined as Bun joins them. */
  failures: Map<string, string>;
}

function printedByFile(output: string): Map<string, Printed> {
  const [, ...pieces] = output.split(FILE_HEADING);
  const files = new Map<string, Printed>();
  for (let index = 0; index < pieces.length; index += 2) {
    const text = pieces[index + 1] ?? "";
    const lines = text.replace(UNHANDLED, "").split(RESULT_LINE);
    const failures = new Map<string, string>();
    for (let at = 1; at < lines.length; at += 3)
      if (lines[at] === "fail") failures.set(lines[at + 1] ?? "", (lines[at - 1] ?? "").trim().slice(-MESSAGE_LIMIT));
    const unhandled = [...text.matchAll(UNHANDLED)].map(([, error = ""]) => error.trim().slice(-MESSAGE_LIMIT));
    files.set(pieces[index] ?? "", { unhandled, failures });
  }
  return files;
}

/** A test passes only if the hooks around it do. */
function withHookFailures(tests: readonly TestResult[]): TestResult[] {
  const hooks = tests.filter(({ id, outcome }) => outcome === "failed" && id.endsWith(`::${HOOK}`));
  return tests.map((test) => {
    const hook = test.outcome === "passed" && hooks.find(({ id }) => test.id.startsWith(id.slice(0, -HOOK.length)));
    return hook ? { ...test, outcome: "failed", message: hook.message } : test;
  });
}

/** Bun writes no XML if no test was declared. */
export function bunReport(xml: string | undefined, output: string): Report | undefined {
  const cases = xml === undefined ? /^Ran \d+ tests? across/m.test(output) && [] : junitCases([xml]);
  if (!cases) return undefined;
  const printed = printedByFile(output);
  const tests = cases.map(({ name, group, hints: [file = ""], outcome, message }): TestResult => {
    // The class is the groups around a test, from the inside out.
    const names = [...(group === file ? [] : group.split(/ (?:>|&gt;) /).reverse()), name];
    const why = printed.get(file)?.failures.get(names.join(" > ")) || message || "It failed.";
    return { id: [file, ...names].join("::"), file, outcome, message: outcome === "failed" ? why : undefined };
  });
  const errors = [...printed].flatMap(([file, { unhandled }]) =>
    unhandled.slice(0, 1).map((message) => ({ file, message })),
  );
  if (xml === undefined && errors.length === 0) return undefined;
  const loaded = new Set(tests.map(({ file }) => file));
  const outside = errors
    .filter(({ file }) => loaded.has(file))
    .map((error): TestResult => ({ ...error, id: `${error.file}::(outside any test)`, outcome: "failed" }));
  return {
    tests: numbered([...withHookFailures(tests), ...outside]),
    load_errors: errors.filter(({ file }) => !loaded.has(file)),
    unfinished: [],
  };
}
