// Questions to the traces of a baseline, which together are the map from tests to code.
import type { Trace } from "../../core/evidence.js";

export interface Lines {
  start_line: number;
  end_line: number;
}

const WHOLE_FILE = 0;

function testsAt({ tests }: Trace, ranges: string): string[] {
  return ranges
    .split(",")
    .filter(Boolean)
    .flatMap((range) => {
      const [first = 0, last = first] = range.split("-").map(Number);
      return tests.slice(first, last + 1).map(([id]) => id);
    });
}

/**
 * The tests that run a function which starts within these lines of the base's file, that read the file, or that start
 * another process. It is "all" for code whose effect outlives one test, and undefined if no test loaded the file.
 */
export function testsRunning(trace: Trace, path: string, lines: readonly Lines[]): string[] | "all" | undefined {
  const places = trace.files[path];
  if (!places) return undefined;
  const isMeant = (line: number) =>
    line === WHOLE_FILE || lines.some(({ start_line, end_line }) => start_line <= line && line <= end_line);
  const found = Object.entries(places).flatMap(([line, ranges]) => (isMeant(Number(line)) ? [ranges] : []));
  return found.includes("*") ? "all" : [...found, trace.spawning].flatMap((ranges) => testsAt(trace, ranges));
}

/** Only the tests that are seen to run a function which starts within these lines. Others may be affected too. */
export function testsStarting(trace: Trace, path: string, { start_line, end_line }: Lines): string[] {
  return Object.entries(trace.files[path] ?? {}).flatMap(([line, ranges]) =>
    start_line <= Number(line) && Number(line) <= end_line && ranges !== "*" ? testsAt(trace, ranges) : [],
  );
}

export function testsSpawning(trace: Trace): string[] {
  return testsAt(trace, trace.spawning);
}

/** A test that runs some function of the file, and so loads it. */
export function testLoading(trace: Trace, path: string): string | undefined {
  const places = Object.entries(trace.files[path] ?? {});
  const [, ranges = ""] = places.find(([line, each]) => Number(line) !== WHOLE_FILE && each !== "*") ?? [];
  return testsAt(trace, ranges)[0];
}

export function millisecondsIn(traces: readonly Trace[]): Map<string, number> {
  return new Map(traces.flatMap(({ tests }) => tests));
}
