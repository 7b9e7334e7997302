// What an ecosystem says about calling its functions outside any test. Paths are from the repository's root.
import type { Node } from "web-tree-sitter";
import type { Difference } from "../core/deep-findings.js";
import type { TreeFiles } from "../git/tree-files.js";
import type { Call, Value } from "./values.js";

/** A function, a method, or any other statement at the top of a file or a class. */
export interface Definition {
  /** With its class before a dot. Definitions may share one. */
  name: string;
  node: Node;
  kind: "function" | "constructor" | "value";
  isPublic: boolean;
  /** Whether code outside its file can call it, be it public or not. */
  isReachable: boolean;
  /** A call with every parameter, made up from the declared types and defaults. */
  example?: Call;
}

/** A function whose calls are to be recorded. */
export interface Target {
  path: string;
  name: string;
  /** False if only calls of the public functions that lead to it are wanted. */
  isDirect: boolean;
}

/** What a file of tests is written from. */
export interface TestsRequest {
  differences: readonly Difference[];
  /** The name of the project's runner. */
  runner: string;
  /** A test file of the project's, whose style to follow. */
  neighbour: { path: string; text: string };
}

export interface BehaviourRules {
  definitionsIn(root: Node, path: string, files: TreeFiles): Definition[];
  /** The regular expressions in some code, in JavaScript's syntax. */
  patternsIn(node: Node): string[];
  /** A value for each word that a declared type may be made of. */
  types: ReadonlyArray<readonly [RegExp, Value]>;
  /** Matches a declared type that allows anything. */
  anyType: RegExp;
  /** The values that mean "nothing". */
  missing: readonly Value[];
  infinity: Value;

  /**
   * Source files, changed so that running them appends `{target, call}` lines to the file that `REPOPILOT_CALLS`
   * names. `target` is an index into `targets`. `REPOPILOT_ASSETS` names the folder of assets.
   */
  recording(files: TreeFiles, sources: readonly string[], targets: readonly Target[]): Promise<Map<string, string>>;
  /** The command that evaluates programs: see `src/proof/deep/behaviour/evaluator.ts`. */
  evaluator: readonly string[];
  /** A statement, for this file, that tells the evaluator that a call has come to this place. */
  probe(place: number, path: string): string;

  sourceOf(value: Value): string;
  /** The statement that gives a value a name. */
  binding(name: string, source: string): string;
  /** The text of a file of tests that expect what the patch does. Undefined if the runner's style is unknown. */
  testsFor(request: TestsRequest): string | undefined;
}

/** The values of a declared type. Undefined if it allows anything, or if none is declared. */
export function examplesOf(rules: Pick<BehaviourRules, "types" | "anyType">, type?: string): Value[] | undefined {
  if (!type || rules.anyType.test(type)) return undefined;
  // What stands in brackets is the type of the items, except in a union that is written like a collection.
  let outer = type.replace(/^(\w+\.)?(Optional|Union)\[(.*)\]$/s, (_, _module, kind, inner) =>
    kind === "Optional" ? `${inner} | None` : inner,
  );
  const listed = [...outer.matchAll(/["']([^"']*)["']/g)].map(([, text = ""]) => text);
  const brackets = /\[[^[\]]+\]|<[^<>]*>|(?<=\{)[^{}]+(?=\})/g;
  while (outer.search(brackets) >= 0) outer = outer.replace(brackets, "");
  return [...listed, ...rules.types.filter(([word]) => word.test(outer)).map(([, value]) => value)];
}
