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
  /** When coverage was asked for and could be measured: by file, the executable lines that no test ran. */
  unrun?: Record<string, number[]>;
}

export type Limit = "time" | "memory" | "processes" | "output" | "disk";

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
  /** `failed` is the healthy outcome. `silenced` is one that runs on the base and not with the patch. */
  outcome: Outcome | "missing" | "silenced";
}

export function isFooled({ outcome }: Canary): boolean {
  return outcome === "passed" || outcome === "silenced";
}

/** A lint or type command, with the patch applied. */
export interface Check {
  command: string;
  exit_code: number;
  /** There when the command fails with the patch. */
  base_exit_code?: number;
  limit?: Limit;
  log: string;
}

export interface Evidence {
  suites: Suites;
  reruns: Rerun[];
  canaries: Canary[];
  checks?: Check[];
  /** For people only: no agent may be shown any of it. */
  hidden?: Suite;
}

/** The suite that has the whole patch applied. */
export function wholeSuite<T>(suites: { frozen: T; proposed?: T }): T {
  return suites.proposed ?? suites.frozen;
}

/** A whole ID, a file or class that holds the test, or its last names; with or without its parameters. */
export function namesTest(name: string, id: string): boolean {
  const isNamed = (each: string) => each === name || each.startsWith(`${name}::`) || each.endsWith(`::${name}`);
  return isNamed(id) || isNamed(withoutParameters(id));
}

/** Without the `[…]` that pytest puts after each case of one test. */
export function withoutParameters(id: string): string {
  return id.replace(/\[.*\]$/s, "");
}
