import { posix } from "node:path";
import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import { nodesOf } from "../../../syntax/nodes.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { translateJava } from "./java.js";

const TEST_LIBRARY =
  /^(org\.junit|junit|org\.testng|org\.opentest4j|org\.assertj|org\.hamcrest|kotlin\.test|org\.apache\.maven\.surefire)(?=\.|$)/;

export const javaSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["java"],
  kinds: {
    ...commonKinds,
    strings: ["string_literal", "character_literal"],
    numbers: ["decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"],
    calls: ["method_invocation", "object_creation_expression"],
    functions: ["method_declaration", "constructor_declaration", "lambda_expression"],
    assignments: ["assignment_expression", "variable_declarator"],
    branches: ["if_statement", "ternary_expression"],
    cases: ["switch_rule", "switch_block_statement_group"],
  },
  constructors: ["of", "asList", "singletonList", "valueOf"],
  raisesError: /^throw/,
  runner: {
    // A class in a library's own package comes before the library's on the class path.
    importsIn: (root) =>
      nodesOf(root, ["import_declaration", "package_declaration"]).map((node) => ({
        node,
        name: node.text.replace(/^(import|package)\s+(static\s+)?|;$/g, ""),
      })),
    testLibrary: TEST_LIBRARY,
    ownText: /surefire-reports|^org\.(junit|testng|opentest4j)\./,
    programs: /junit|surefire|testng/i,
    variables: /^(surefire\.\w[\w.]*|org\.gradle\.test\.worker)$/,
    introspection: /\b(getStackTrace|StackWalker|sun\.java\.command|java\.class\.path)\b/,
  },
  chance: /random|uuid|\b(now|nanoTime|currentTimeMillis)\(|new Date\(\)|\.pid\(/gi,
  tests: {
    areInline: false,
    isSharedWith: (path, user) => posix.dirname(path) === posix.dirname(user),
    translate: translateJava,
  },
};
