import type { LoadError, Outcome, Report, TestResult } from "../core/evidence.js";
import { withoutParameters } from "../core/evidence.js";
import { isWithin } from "../core/paths.js";

/** What a test is known by. A file that cannot be loaded, and has no known test, stands as one test. */
export type TestName = Pick<TestResult, "id" | "file">;

export interface Observation {
  outcome: Outcome | "missing";
  message?: string;
  /** Set when the test failed only because its file could not be loaded. */
  loadError?: LoadError;
}

export type Lookup = (test: TestName) => Observation;

export function lookupIn({ tests, load_errors }: Report): Lookup {
  const byId = new Map(tests.map((test) => [test.id, test]));
  const byFile = new Map<string, LoadError | undefined>();
  return ({ id, file }) => {
    const found = byId.get(id);
    if (found) return found;
    if (!byFile.has(file))
      byFile.set(
        file,
        load_errors.find((error) => isWithin(file, error.file)),
      );
    const loadError = byFile.get(file);
    return loadError ? { outcome: "failed", message: loadError.message, loadError } : { outcome: "missing" };
  };
}

/** The last name of an ID, without its parameters or its ordinal. */
export function bareName({ id, file }: TestName): string {
  const names = id.startsWith(`${file}::`) ? id.slice(file.length + 2) : id;
  const bare = file.endsWith(".py") ? withoutParameters(names) : names.replace(/ #\d+$/, "");
  return bare.split("::").at(-1) ?? "";
}
