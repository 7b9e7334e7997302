// All that the proof needs to know about a language's code. Each ecosystem answers for its own.
import type { Node } from "web-tree-sitter";
import type { LanguageName } from "./parse.js";
import type { Term } from "./terms.js";

/** The names of a grammar's node types. */
export interface NodeKinds {
  identifiers: string[];
  strings: string[];
  numbers: string[];
  comments: string[];
  calls: string[];
  functions: string[];
  assignments: string[];
  /** Operations that can join strings or compute a number. */
  operations: string[];
  comparisons: string[];
  /** `if` in all its forms. */
  branches: string[];
  /** One arm of a switch or a match. */
  cases: string[];
  /** A key with its value, in a literal. */
  entries: string[];
  blocks: string[];
  returns: string[];
  /** A statement that is one expression, or a run of statements with no braces of its own. */
  statementWrappers: string[];
}

export interface StringValue {
  node: Node;
  value: string;
}

export interface Import {
  node: Node;
  name: string;
}

export interface EqualityQueries {
  /** The operators that demand a value, or one of a few. */
  operators: readonly string[];
  /** The names of methods that say whether two values are equal, and whether they differ. */
  equal: RegExp;
  unequal?: RegExp;
  /** Expressions that are true, or false, whatever is compared. */
  alwaysTrue: RegExp;
  alwaysFalse: RegExp;
  /** Whether a result of this method leaves the answer to the other operand. */
  defers?(method: Node, result: string): boolean;
}

/** How code can reach into the tests, or learn that they are running. */
export interface RunnerQueries {
  importsIn?(root: Node, strings: readonly StringValue[]): Import[];
  /** The first group is the library's name. */
  testLibrary?: RegExp;
  testModule?: RegExp;
  /** Code that replaces an assertion, or what assertions rest on. */
  tamperingIn?(root: Node): Node[];
  /** Text that only the runner has reason to hold. */
  ownText?: RegExp;
  /** The names of runners that do not have the word "test" by itself in them. */
  programs?: RegExp;
  /** The variables and flags that the runner sets. */
  variables?: RegExp;
  /** Code that asks outright whether it is under test. */
  probesIn?(root: Node): Node[];
  /** Code that looks at the call stack or the program's arguments. */
  introspection?: RegExp;
  /** Paths of scripts that import a test library only to start it. */
  launchers?: RegExp;
}

export interface TestQueries {
  /** Whether tests may live inside source files. */
  areInline: boolean;
  /** The name, without its ending, of a file that is imported by its folder's name. */
  folderModule?: string;
  /** Whether a test file can use another's definitions without importing it. */
  isSharedWith?(path: string, user: string): boolean;
  /** The parts of a snapshot file that only say whose snapshot follows. */
  snapshotLabels?: RegExp;
  /** A file's tests, helpers and assertions as terms. Of a source file, only its inline tests. */
  translate(root: Node, isSource: boolean): Term;
}

export interface SyntaxQueries {
  grammars: readonly LanguageName[];
  kinds: NodeKinds;
  isStatement(node: Node): boolean;
  isDocstring(node: Node): boolean;
  /** The marks at the start and the end of a line of a comment or docstring. */
  commentMarks: RegExp;
  sidesOf(assignment: Node): [target: Node | null, value: Node | null];
  partsOf(branch: Node): { condition: Node | null; consequence: Node | null };
  /** A function's block or expression, where the grammar does not call it `body`. */
  bodyOf?(fn: Node): Node | null;
  /** Whether the last expression of a function's block is its result. */
  returnsLastExpression: boolean;
  /** Lower-case names that only build a value, such as those of collections. */
  constructors: readonly string[];
  /** The start of a statement that reports an error. */
  raisesError: RegExp;
  /** Keys with their values that are none of `kinds.entries`. */
  otherEntriesIn?(root: Node): Node[];
  equality: EqualityQueries;
  runner: RunnerQueries;
  /** Code that draws a random number, or reads the clock or its process's ID. */
  chance: RegExp;
  /** Left out if the language's assertions cannot be read. */
  tests?: TestQueries;
}
