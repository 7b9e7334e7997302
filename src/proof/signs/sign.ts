import type { Node } from "web-tree-sitter";
import type { Literal } from "../../syntax/nodes.js";
import type { SyntaxQueries } from "../../syntax/queries.js";

export interface Sign {
  kind: "reaches-into-runner" | "asks-if-under-test" | "always-equal" | "special-cases-test";
  node: Node;
  /** The test library that the code imports, if that is the sign. It is none in a project that is built on it. */
  library?: string;
}

export interface Clues {
  /** The literals of each fixed test. */
  fixedTests: ReadonlyArray<ReadonlySet<Literal>>;
  /** Whether the base already has this code. */
  isOld(node: Node): boolean;
}

/** Finds signs in a whole file. Those that the base has too are dropped afterwards. */
export type Detector = (root: Node, syntax: SyntaxQueries, clues: Clues) => Sign[];
