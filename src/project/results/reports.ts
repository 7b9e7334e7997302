import type { Report, TestResult } from "../../core/evidence.js";
import type { Exit } from "../../sandbox/sandbox.js";
import { unrunInAll } from "./coverage.js";

export const MESSAGE_LIMIT = 4000;

/** One report from several. A test that ran twice has its worse outcome, where a skip yields to a pass. */
export function merged(reports: readonly Partial<Report>[]): Report {
  const rank = { failed: 2, passed: 1, skipped: 0 };
  const tests = new Map<string, TestResult>();
  for (const test of reports.flatMap((report) => report.tests ?? [])) {
    const earlier = tests.get(test.id);
    if (!earlier || rank[test.outcome] > rank[earlier.outcome]) tests.set(test.id, test);
  }
  const measured = reports.flatMap(({ unrun }) => (unrun ? [unrun] : []));
  const compiling = reports.flatMap(({ uncompiled }) => (uncompiled ? [uncompiled] : []));
  const traces = reports.flatMap((report) => report.traces ?? []);
  return {
    ...(traces.length > 0 && { traces }),
    ...(compiling.length > 0 && { uncompiled: compiling.flat() }),
    ...(measured.length > 0 && { unrun: unrunInAll(measured) }),
    tests: [...tests.values()],
    load_errors: reports.flatMap((report) => report.load_errors ?? []),
    unfinished: reports.flatMap((report) => report.unfinished ?? []),
  };
}

/** The report with each path, and each ID, as `moved` gives it. */
export function withPaths(report: Report, moved: (name: string) => string): Report {
  return {
    ...report,
    tests: report.tests.map((test) => ({ ...test, id: moved(test.id), file: moved(test.file) })),
    load_errors: report.load_errors.map((error) => ({ ...error, file: moved(error.file) })),
    unfinished: report.unfinished.map(moved),
    uncompiled: report.uncompiled?.map(moved),
    traces: report.traces?.map((trace) => ({
      ...trace,
      tests: trace.tests.map(([id, milliseconds]) => [moved(id), milliseconds]),
      files: Object.fromEntries(Object.entries(trace.files).map(([file, places]) => [moved(file), places])),
    })),
    unrun:
      report.unrun && Object.fromEntries(Object.entries(report.unrun).map(([file, lines]) => [moved(file), lines])),
  };
}

/** Gives the second and later tests of one name an ordinal. */
export function numbered(tests: readonly TestResult[]): TestResult[] {
  const counts = new Map<string, number>();
  return tests.map((test) => {
    const count = (counts.get(test.id) ?? 0) + 1;
    counts.set(test.id, count);
    return count > 1 ? { ...test, id: `${test.id} #${count}` } : test;
  });
}

/** A program among tests that gives only an exit code: it can fail, and is otherwise skipped, since that proves no pass. */
export function resultOfExit(id: string, file: string, { code, output }: Pick<Exit, "code" | "output">): TestResult {
  return code === 0
    ? { id, file, outcome: "skipped", exit_code: code }
    : { id, file, outcome: "failed", exit_code: code, message: output.slice(-MESSAGE_LIMIT) };
}

/** Splits a stream into lines in constant memory. Those past `longest` are cut short. */
export function byLine(onLine: (line: string) => void, longest = 1 << 20): (chunk: Buffer) => void {
  const decoder = new TextDecoder();
  let rest = "";
  return (chunk) => {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = (lines.pop() ?? "").slice(0, longest);
    for (const line of lines) onLine(line);
  };
}
