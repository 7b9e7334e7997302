// The one interface behind which a language and its tools are known.
import { posix } from "node:path";
import type { InstallRules } from "../environments/install-rules.js";
import type { DetectableManager } from "../environments/package-manager.js";
import type { TreeFiles } from "../git/tree-files.js";
import type { SyntaxQueries } from "../syntax/queries.js";
import type { BehaviourRules } from "./behaviour.js";
import type { MutationRules } from "./mutation.js";
import type { KnownRunner } from "./runner.js";
import type { Call, Place } from "./shell/calls.js";

/** Patterns are tried on whole paths, unless they say otherwise. */
export interface FileRules {
  /** Without their dots. */
  extensions: readonly string[];
  /** The name of a file that makes its folder a project. */
  manifest?: RegExp;
  /** Files that pin versions. One that its manager cannot read is taken to change them. */
  locks?: RegExp;
  /** Tests can run at the top of a repository that has no manifest. */
  needsNoManifest?: boolean;
  /** Tests' helpers that the shared names, such as `tests/`, do not cover. */
  testSupport?: RegExp;
  /** Code that builds or checks the project, and is no part of it. */
  tooling?: RegExp;
  /** Tooling that a runner loads, so that what it imports bears on the tests. */
  loadedByRunners?: RegExp;
  /** The name of a file at the top of the project that stays read-only while tests run. */
  settings?: RegExp;
  /** The settings of runners that have no adapter. */
  otherRunnersSettings?: RegExp;
  /** The only folder in which a new file is found as a test, if there is such a rule. */
  testFolder?: string;
  /** What a runner adds to a test's name for each of its cases. The default is an ordinal. */
  caseSuffix?: RegExp;
}

/** What a command that is no known runner is doing in a test script. Installing is `nothing`, since set-up has done it. A `chore` is unknown. */
export type Purpose = "nothing" | "container" | "lint" | "coverage" | "browser" | "check" | "build" | "test" | "chore";

/** A program that only starts another. */
export interface Wrapper {
  /** Matches the words before its flags. */
  start: RegExp;
  /** Its flags that take the next word as their value. */
  valued: RegExp;
  /** With these flags it also fails on low coverage, which is not checked once it is taken away. */
  coverageGate?: RegExp;
}

/** The means to follow a command further in. Folders are from the root of `files`. */
export interface Follower extends Pick<Codebase, "files" | "isLenient"> {
  line(line: string, place: Place): Promise<Call[]>;
  call(call: Call): Promise<Call[]>;
  isRunner(call: Call): Promise<boolean>;
}

export interface StatedCommand {
  line: string;
  why: string;
}

/** A command of a task file or a workflow. */
export interface CustomaryCommand extends StatedCommand {
  /** It is the project's task for testing, so that its flags and its other steps count too. */
  isTestTask: boolean;
}

/** Stands in a line for what only running a task file would tell. */
export const UNKNOWN = "__unknown__";

export interface CommandRules {
  /** The names of the programs that need this ecosystem set up. */
  programs?: RegExp;
  wrappers?: readonly Wrapper[];
  /** Tried in order on a call's program and arguments, joined by spaces. */
  purposes?: ReadonlyArray<readonly [Purpose, RegExp]>;
  /** The calls behind one that starts a script or a task. Undefined for any other. */
  expand?(call: Call, follower: Follower): Promise<Call[] | undefined>;
  /** The test commands that the project in this folder states, the likeliest first. */
  stated?(files: TreeFiles): Promise<StatedCommand[]>;
  /** Commands that may tell how to test the project in `folder`, of any ecosystem. `files` are the repository's. */
  customary?(files: TreeFiles, folder: string): Promise<CustomaryCommand[]>;
  /** Files that `expand` and `stated` read only in part: their configuration is the commands that they lead to. */
  scriptFiles?: RegExp;
  /** The files that a call reads to decide what runs, whether or not they exist, and the commands in them. */
  reads?(call: Call, files: TreeFiles): Promise<{ paths: string[]; commands: string } | undefined>;
}

/** Folders are from the root of `files`, which is the repository's. */
export interface PackageRules {
  /** Whether the project in `outer` is a workspace that installs and tests the one in `inner` too. */
  holds?(files: TreeFiles, outer: string, inner: string): Promise<boolean>;
  /** The members of the workspace in `folder`, if each has a test command of its own. In build order. */
  members?(files: TreeFiles, folder: string): Promise<string[]>;
  /** The text by which another project's manifest names the one that has this manifest. */
  referenceTo?(manifest: string): string | undefined;
}

/** Stands for every file, among those that one loads, when it works some out at run time or starts a process. */
export const ANY_FILE = "(any file)";

/** How the code files of one repository load each other. Too many names are safe, and too few are not. */
export interface Modules {
  /** The names by which other files may load this one. */
  namesOf(path: string): string[];
  /** The names of all that may be loaded along with this one. */
  loadedBy(path: string, text: string): string[];
}

/** Extended regular expressions, as `git grep` takes them. */
export interface ImportRules {
  /** Match a line that imports any of `names`, which is a group of alternatives. */
  of(names: string): string[];
  /** Without it, a change to this language's code is taken to affect every test. */
  modules?(files: TreeFiles): Promise<Modules>;
  /** Matches code that reads a function's signature or docstring without calling it. */
  reflection?: string;
  /** The name by which other code loads a file, if that is not the file's own without its ending. */
  moduleOf?(path: string): string | undefined;
  /** Globs of files whose imports serve a linter only. */
  ignored?: readonly string[];
}

/** What failures look like in the tools' own words. */
export interface FailureRules {
  missingDependency?: RegExp;
  /** The message of a test that failed by an assertion, and not by another error. */
  assertion?: RegExp;
  /** A launcher did not find the program that it was to start. The shell's own answer, exit 127, needs no rule. */
  missingProgram?: RegExp;
}

/** All that is known about one language and its tools. */
export interface Ecosystem {
  name: string;
  files: FileRules;
  /** The first that detects itself sets a project up. */
  managers: readonly DetectableManager[];
  install?: InstallRules;
  runners: readonly KnownRunner[];
  commands: CommandRules;
  packages?: PackageRules;
  /** Without these, any change of a dependency is taken to bear on the tests. */
  imports?: ImportRules;
  failures: FailureRules;
  /** Without these, the verdict warns that the language was not read for signs of gaming or weakened tests. */
  syntax?: SyntaxQueries;
  /** Without these, `--deep` makes no mutants. */
  mutation?: MutationRules;
  /** Without these, `--deep` says that comparing behaviour is unsupported. */
  behaviour?: BehaviourRules;
}

/** A repository's files, and the ecosystems by which they are read. */
export interface Codebase {
  files: TreeFiles;
  ecosystems: readonly Ecosystem[];
  /** Task files are followed even where part of a line is `UNKNOWN`. Otherwise such a task runs as written. */
  isLenient?: boolean;
}

export function installRulesOf(ecosystems: readonly Ecosystem[]): InstallRules[] {
  return ecosystems.flatMap(({ install }) => install ?? []);
}

export function isCodeOf({ files }: Ecosystem, path: string): boolean {
  return files.extensions.includes(posix.extname(path).slice(1));
}

/** The ecosystem whose code, manifest or lock file this is. */
export function ecosystemOf<T extends Ecosystem>(ecosystems: readonly T[], path: string): T | undefined {
  return ecosystems.find(
    (each) => isCodeOf(each, path) || each.files.manifest?.test(posix.basename(path)) || each.files.locks?.test(path),
  );
}
