import { unique } from "../core/collections.js";
import type { LoadError, Outcome, Report, TestResult } from "../core/evidence.js";
import { isWithin } from "../core/paths.js";
import { ecosystems } from "../ecosystems/ecosystems.js";
import { ecosystemOf } from "../project/ecosystem.js";
import type { Selection } from "../project/runner.js";

/** What a test is known by. A file that cannot be loaded, and has no known test, stands as one test. */
export type TestName = Pick<TestResult, "id" | "file" | "step">;

export interface Observation extends Pick<TestResult, "message" | "in_setup" | "exit_code" | "step"> {
  outcome: Outcome | "missing";
  /** Set when the test failed only because its file could not be loaded. */
  loadError?: LoadError;
}

export type Lookup = (test: TestName) => Observation;

/** An error that belongs to no test is reported as one, and so is there only when it fails. */
export const isStrayError = ({ id }: TestName) => /::\(outside any test\)( #\d+)?$/.test(id);

export function lookupIn({ tests, load_errors }: Report): Lookup {
  const byId = new Map(tests.map((test) => [test.id, test]));
  const byFile = new Map<string, LoadError | undefined>();
  return ({ id, file, step }) => {
    const found = byId.get(id);
    if (found) return found;
    const key = `${step} ${file}`;
    // One runner's load error says nothing of another's tests in the same folder.
    const covers = (error: LoadError) => isWithin(file, error.file) && (error.step ?? step) === (step ?? error.step);
    if (!byFile.has(key)) byFile.set(key, load_errors.find(covers));
    const loadError = byFile.get(key);
    if (loadError) return { outcome: "failed", message: loadError.message, loadError };
    return { outcome: isStrayError({ id, file }) && tests.some((test) => test.file === file) ? "passed" : "missing" };
  };
}

/** The last name of an ID, without its parameters or its ordinal. */
export function bareName({ id, file }: TestName): string {
  const names = id.startsWith(`${file}::`) ? id.slice(file.length + 2) : id;
  const bare = names.replace(ecosystemOf(ecosystems, file)?.files.caseSuffix ?? / #\d+$/, "");
  return bare.split("::").at(-1) ?? "";
}

export function selectionOf(tests: readonly TestName[]): Selection {
  const ranIn = tests.flatMap(({ file, step }) => (step === undefined ? [] : [[file, step] as const]));
  return {
    files: unique(tests.map(({ file }) => file)),
    ids: tests.map(({ id }) => id),
    ...(ranIn.length === tests.length && { ranIn }),
  };
}
