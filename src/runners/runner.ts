// Paths and test IDs here are relative to the project's folder.
import type { Config } from "../core/config.js";
import type { Report } from "../core/evidence.js";
import type { Ecosystem } from "../environments/package-manager.js";
import type { TreeFiles } from "../git/tree-files.js";
import type { Exit } from "../sandbox/sandbox.js";

/** Part of a suite. A runner may run more than this, never less. */
export interface Selection {
  files: string[];
  /** Only these tests of those files. */
  ids?: string[];
  /** Along with `ids`, the tests whose name holds this text. */
  canary?: string;
}

/** One fresh copy in the sandbox. Its commands share one deadline. */
export interface Session {
  files: TreeFiles;
  /** The project's folder inside the sandbox, where commands start. */
  cwd: string;
  exec(argv: string[], options?: { env?: Record<string, string>; onStdout?: (chunk: Buffer) => void }): Promise<Exit>;
  /** Writes a file for the runner to read, and returns its path inside the sandbox. */
  write(name: string, text: string): Promise<string>;
  /** Reads a file that a command wrote, by its path inside the sandbox: below the output folder or the copy. */
  read(path: string): Promise<string | undefined>;
}

/** A runner as one project calls it. */
export interface TestCommand {
  /** For `doctor` and the cache key: the runner's name and the project's own arguments. */
  argv: string[];
  why: string;
  /** Whether the runner would collect tests from this file. */
  collects(path: string): boolean;
  /** Undefined for a missing or cut-off report, which must never read as "no failures". */
  run(session: Session, selection?: Selection): Promise<Report | undefined>;
}

export interface Runner {
  name: string;
  /** Whose package managers set it up. Left out if it goes with any. */
  ecosystem?: Ecosystem;
  /** Finds this runner in `config.test` if that is set, and otherwise in the project's own files. */
  detect(files: TreeFiles, config: Config): Promise<TestCommand | undefined>;
  /** The part of a file that steers the runner, or "" if none does. A patch that changes it changes configuration. */
  steering(path: string, text: string): Promise<string>;
  /** For tests that live in source files: `source` with the test code of `tests`. Undefined if neither has any. */
  graft?(path: string, source: string, tests: string): Promise<string | undefined>;
  /**
   * The file with tests added that must fail, that use its own assertions, and whose names hold `name`.
   * Undefined if the file cannot take one.
   */
  plantCanary(path: string, text: string, name: string): Promise<string | undefined>;
}
