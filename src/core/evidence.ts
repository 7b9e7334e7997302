// What test runs showed. These types are stored and printed as they are, so their fields are public.

/** An expected failure is `skipped`. A test is `passed` only if its set-up, body, subtests and teardown pass. */
export type Outcome = "passed" | "failed" | "skipped";

export interface TestResult {
  /** Unique in a suite and the same on base and patch: the file, then `::` before each name. */
  id: string;
  /** From the repository's root. */
  file: string;
  outcome: Outcome;
  message?: string;
}

/** Tests that could not be imported or compiled. */
export interface LoadError {
  /** A file, a folder, or "" for the whole suite. */
  file: string;
  message: string;
}

export interface Report {
  tests: TestResult[];
  load_errors: LoadError[];
  /** Tests, or whole files, that were selected and have no closing event. */
  unfinished: string[];
  /** Set when the command gives only an exit code, which can show a failure and never a pass. */
  exit_code_only?: boolean;
}

export type Limit = "time" | "memory" | "processes" | "output";

export interface Suite extends Report {
  tree: string;
  environment: string;
  command: string[];
  exit_code: number;
  /** False when the runner's report is missing or cut off. */
  complete: boolean;
  limit?: Limit;
  /** Frozen files that changed while the tests ran. */
  altered: string[];
  log: string;
  duration_ms: number;
}

export type SuiteName = "baseline" | "frozen" | "proposed" | "control";

export interface Suites {
  baseline: Suite;
  frozen: Suite;
  proposed?: Suite;
  control?: Suite;
}

/** How a fixed or broken test did when it was run again. */
export interface Rerun {
  id: string;
  /** Whether every run on that side agreed with the first. */
  steady_on_base: boolean;
  steady_on_patch: boolean;
}

export interface Canary {
  file: string;
  /** `failed` is the healthy outcome. */
  outcome: Outcome | "missing";
}

export interface Evidence {
  suites: Suites;
  reruns: Rerun[];
  canaries: Canary[];
}
