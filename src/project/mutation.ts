// What an ecosystem says about making small, wrong changes to its code.
import type { Node } from "web-tree-sitter";

export interface MutationRules {
  /** The types of nodes whose unnamed children are operators. */
  operations: string[];
  /** What each operator may be mistaken for. */
  operators: Readonly<Record<string, string>>;
  /** The words for true and false, each with the other. */
  booleans: Readonly<Record<string, string>>;
  negated(condition: string): string;
  /** What stands in the place of a statement that is taken out. */
  emptyStatement: string;
  /** Matches the start of a call that only logs. */
  logging: RegExp;
  /** Whether nothing in this node is behaviour that a test should pin, as with types and inline tests. */
  isExempt?(node: Node): boolean;
}

/** For a language with the operators of C. */
export const commonMutation: MutationRules = {
  operations: ["binary_expression", "assignment_expression", "update_expression"],
  operators: {
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "==": "!=",
    "!=": "==",
    "&&": "||",
    "||": "&&",
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "%": "*",
    "+=": "-=",
    "-=": "+=",
    "++": "--",
    "--": "++",
  },
  booleans: { true: "false", false: "true" },
  negated: (condition) => `!(${condition})`,
  emptyStatement: ";",
  logging: /^(\w+\.)*_?(log|logger|logging)(\(\))?\.\w+\s*\(/i,
};
