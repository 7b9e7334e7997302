// Paths and test IDs here are relative to the project's folder.
import type { LoadError, Omission, Report } from "../core/evidence.js";
import type { TreeFiles } from "../git/tree-files.js";
import type { Session } from "./session.js";
import type { Call, Word } from "./shell/calls.js";

export type { Session };

/** Part of a suite. A runner may run more than this, never less. */
export interface Selection {
  files: string[];
  /** Only these tests of those files. */
  ids?: string[];
  /** Along with `ids`, the tests whose name holds this text. */
  canary?: string;
  /** Tests of those files that need not run. */
  leftOut?: string[];
  /** For a file that several steps may run, the ones to run it in. */
  ranIn?: ReadonlyArray<readonly [file: string, step: number]>;
  /** Also every step that gives only an exit code. */
  hasPlainSteps?: boolean;
}

export interface RunOptions {
  /** Stop at the first failure, where the runner can. The rest may be left out, skipped or unfinished. */
  bail?: boolean;
  /** Also find the lines of these files that no test runs, where the runner can. */
  cover?: string[];
  /** Also find which of these source files nothing compiles, where the runner compiles. */
  changed?: string[];
  /** Also find which functions each test runs, where the runner can. */
  trace?: boolean;
}

/** A runner as one project calls it. */
export interface TestCommand {
  /** For `doctor` and the cache key: the runner's name and the project's own arguments. */
  argv: string[];
  why: string;
  /** Runs the builds and other steps that come before the tests, and gives the first build's failure. */
  prepare(session: Session): Promise<LoadError | undefined>;
  /** Whether the runner would collect tests from this file. */
  collects(path: string): boolean;
  /** Also true of a source file in which the runner looks for tests. */
  mayHoldTests(path: string): boolean;
  /** Undefined for a missing or cut-off report, which must never read as "no failures". */
  run(session: Session, selection?: Selection, options?: RunOptions): Promise<Report | undefined>;
}

export interface Runner {
  name: string;
  /** The name of the ecosystem whose package managers set it up. Left out if it goes with any. */
  ecosystem?: string;
  /** The exit codes by which it says that tests failed, if they are few. Any other is a crash. */
  failureCodes?: readonly number[];
  /** The part of a file that steers the runner, or "" if none does. A patch that changes it changes configuration. */
  configurationIn(path: string, text: string): Promise<string>;
  /** For tests that live in source files: `source` with the test code of `tests`. Undefined if neither has any. */
  graft?(path: string, source: string, tests: string): Promise<string | undefined>;
  /**
   * The file with tests added that must fail, that use its own assertions, and whose names hold `name`.
   * Undefined if the file cannot take one.
   */
  plantCanary(path: string, text: string, name: string): Promise<string | undefined>;
}

/** A file that a patch changes. A side that lacks it is empty. */
export interface Change {
  path: string;
  before: string;
  after: string;
}

/** What a runner makes of one call of it. */
export interface Invocation extends Pick<TestCommand, "collects" | "run">, Pick<Runner, "graft"> {
  /** Files that the project's settings have the runner load before any test. */
  loads?: string[];
  /** Tests of this call that cannot run here, and are left out of it. */
  omissions?: Omission[];
  /** A shell line that compiles what the tests need, and runs none of them. */
  warm?: string;
  /** The words of a call that also compiles the changed code which this one's tags or features leave out. */
  widenedFor?(changes: readonly Change[]): Promise<Word[] | undefined>;
}

/** A runner that is known by its command. */
export interface KnownRunner extends Runner {
  ecosystem: string;
  /** The command for a project that states none, if its files show that it uses this runner. */
  suggest(files: TreeFiles): Promise<{ line: string; why: string } | undefined>;
  /** The usual command, with whatever of this call of it decides which tests exist and how they load. */
  adopt?(call: Call, files: TreeFiles): Word[];
  /** Undefined unless the call starts this runner. `files` are those of the call's folder. */
  recognise(call: Call, files: TreeFiles): Promise<Invocation | undefined>;
}
