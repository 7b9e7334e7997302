// What test runs showed. These types are stored and printed as they are, so their fields are public.

/** An expected failure is `skipped`. A test is `passed` only if its set-up, body, subtests and teardown pass. */
export type Outcome = "passed" | "failed" | "skipped";

export interface TestResult {
  /** Unique in a suite and the same on base and patch: the file, then `::` before each name. */
  id: string;
  /** From the repository's root. */
  file: string;
  outcome: Outcome;
  /** Why it failed, or why it was skipped. */
  message?: string;
  /** It failed in a fixture or hook, so its body never ran. */
  in_setup?: boolean;
  /** Set for a program that gives only an exit code. It is `skipped` when that is 0, which proves no pass. */
  exit_code?: number;
  /** In a plan of several steps, the index of the one that ran it. */
  step?: number;
}

/** Tests that could not be imported or compiled. */
export interface LoadError {
  /** A file, a folder, or "" for the whole suite. */
  file: string;
  message: string;
  /** In a plan of several steps, the index of the one whose tests these are. */
  step?: number;
}

/** How a step with per-test results ended. */
export interface StepEnding {
  /** The index of the step in its plan. */
  step: number;
  exit_code: number;
  /** `unexplained` is a failure that no reported test accounts for, and `contradicted` is exit 0 despite one. */
  kind: "clean" | "failures" | "unexplained" | "contradicted";
  /** The end of its output, if it is `unexplained`. */
  output?: string;
}

/** Which functions the tests of one step ran. Tests are given by their places in `tests`, as in "3-5,9". */
export interface Trace {
  tests: [id: string, milliseconds: number][];
  /** By file and first line: the tests that ran a function, or "*" if all depend on it. Line 0 is for reading the file. */
  files: Record<string, Record<string, string>>;
  /** The tests that started another process, in which anything may have run. */
  spawning: string;
  /** Nothing in the step needs all of its tests in one run. */
  is_divisible: boolean;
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
  /** Of the changed source files, those that the runner would compile and did not. */
  uncompiled?: string[];
  endings?: StepEnding[];
  /** When they were asked for. They are kept apart from the evidence. */
  traces?: Trace[];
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
  /** The tests, or their files, that were running when the limit was reached. */
  running?: string[];
  /** It also found which functions each test runs. */
  is_traced?: boolean;
  /** In how many parts it ran, if more than one. Its time is theirs together. */
  shards?: number;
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
  /** For a broken test: its further runs, each beside one on the other side and so under the same load. */
  paired?: PairedRuns;
}

export interface PairedRuns {
  rounds: number;
  failed_on_base: number;
  failed_on_patch: number;
  /** The patch adds a use of chance or of the clock. */
  adds_chance: boolean;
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
  /** The project's test command runs it, as against `checks` or `--check`. */
  in_plan?: boolean;
  /** The patch breaks it, and also takes it out of the project's test command. */
  is_dropped?: boolean;
  /** Its program is not installed, on either side. */
  is_missing?: boolean;
  limit?: Limit;
  log: string;
}

export interface PlanStep {
  /** From the repository's root. */
  folder: string;
  command: string;
  /** A `check` runs apart from the suites, with the patch applied, and on the base if it fails there. */
  kind: "build" | "per-test" | "exit-code" | "check";
  /** It is the nearest runner to code that the patch changes. */
  tests_changed_code?: boolean;
}

export interface Omission {
  what: string;
  why: string;
  /** It may hold tests of the project, so that leaving it out lowers the assurance. */
  is_test: boolean;
}

/** What was to run, in order, and what was found and left out. */
export interface Plan {
  steps: PlanStep[];
  omissions: Omission[];
}

export interface Evidence {
  /** Left out of evidence that an earlier release stored. */
  plan?: Plan;
  /** Set if the suites ran only some of the tests. */
  left_out?: Omission;
  suites: Suites;
  reruns: Rerun[];
  canaries: Canary[];
  checks?: Check[];
  /** For people only: no agent may be shown any of it. */
  hidden?: Suite;
}

export function hasFailures({ tests, load_errors }: Pick<Report, "tests" | "load_errors">): boolean {
  return load_errors.length > 0 || tests.some(({ outcome }) => outcome === "failed");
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
