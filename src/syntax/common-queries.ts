import type { NodeKinds, SyntaxQueries } from "./queries.js";

/** The node types that most grammars name alike. */
export const commonKinds: NodeKinds = {
  identifiers: ["identifier"],
  strings: ["string_literal"],
  numbers: [],
  comments: ["comment", "line_comment", "block_comment"],
  calls: ["call_expression"],
  functions: [],
  assignments: ["assignment_expression"],
  operations: ["binary_expression"],
  comparisons: ["binary_expression"],
  branches: ["if_statement"],
  cases: [],
  entries: [],
  blocks: ["block"],
  returns: ["return_statement"],
  statementWrappers: ["expression_statement"],
};

/** The answers for a language with braces. A language overrides those that differ. */
export const commonQueries: Omit<SyntaxQueries, "grammars" | "kinds"> = {
  isStatement: ({ type }) => type.endsWith("_statement"),
  isDocstring: () => false,
  commentMarks: /^\s*(\/[/*]+!?|\*+)|\*\/\s*$/g,
  sidesOf(assignment) {
    const field = (...names: string[]) => names.map((name) => assignment.childForFieldName(name)).find(Boolean) ?? null;
    return [field("left", "name", "pattern"), field("right", "value")];
  },
  partsOf: (branch) => ({
    condition: branch.childForFieldName("condition"),
    consequence: branch.childForFieldName("consequence"),
  }),
  returnsLastExpression: false,
  constructors: [],
  raisesError: /^throw|\b\w*Error\(/,
  equality: {
    operators: ["==", "==="],
    equal: /^(eq|Equals?|equals|isEqual)$/,
    unequal: /^ne$/,
    alwaysTrue: /^(true|1|!false|!0|(\w+) ==+ \2)$|(^| )\|\| true$|^true \|\| /,
    alwaysFalse: /^(false|0)$|(^| )&& false$/,
  },
  runner: {},
  chance: /random|\brand\b|uuid|\b(now|time|clock|nanoTime|currentTimeMillis)\(|getpid|\.pid\b/gi,
};
