import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";

/** Languages with a grammar and no ecosystem. Some signs show in the node types that they share with others. */
export const genericSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["c_sharp", "ruby", "php"],
  kinds: {
    ...commonKinds,
    strings: ["string", "string_literal", "raw_string_literal", "char_literal"],
    numbers: ["integer", "float", "integer_literal"],
    calls: ["call", "call_expression"],
    functions: ["function_definition", "method_declaration", "arrow_function", "lambda"],
    assignments: ["assignment", "assignment_expression", "variable_declarator"],
    operations: ["binary_expression", "concatenated_string"],
    branches: ["if_statement", "conditional_expression", "ternary_expression"],
    entries: ["pair"],
  },
  commentMarks: /^\s*(#+|\/[/*]+!?|\*+)|\*\/\s*$/g,
  raisesError: /^(raise|throw)|\b\w*Error\(/,
  runner: { introspection: /\.stack\b/ },
};
