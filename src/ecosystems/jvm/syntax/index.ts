import { posix } from "node:path";
import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import { nodesOf } from "../../../syntax/nodes.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { codeIn } from "../../../syntax/translate.js";
import { translateJava } from "./java.js";
import { translateKotlin } from "./kotlin.js";

const TEST_LIBRARY =
  /^(org\.junit|junit|org\.testng|org\.opentest4j|org\.assertj|org\.hamcrest|kotlin\.test|org\.apache\.maven\.surefire)(?=\.|$)/;

/** Java and Kotlin. Where their grammars share a node type, it means the same in both. */
export const jvmSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["java", "kotlin"],
  kinds: {
    ...commonKinds,
    strings: ["string_literal", "multiline_string_literal", "character_literal"],
    numbers: [
      "decimal_integer_literal",
      "hex_integer_literal",
      "decimal_floating_point_literal",
      "number_literal",
      "float_literal",
    ],
    calls: ["method_invocation", "object_creation_expression", "call_expression"],
    functions: ["method_declaration", "constructor_declaration", "lambda_expression", "function_declaration"],
    assignments: ["assignment_expression", "variable_declarator", "assignment", "property_declaration"],
    branches: ["if_statement", "ternary_expression", "if_expression"],
    cases: ["switch_rule", "switch_block_statement_group", "when_entry"],
    returns: ["return_statement", "return_expression"],
  },
  sidesOf(node) {
    if (node.type !== "property_declaration") return commonQueries.sidesOf(node);
    const [declared, value] = codeIn(node).filter(({ type }) => type !== "modifiers");
    return [declared?.namedChild(0) ?? null, value ?? null];
  },
  partsOf: (node) =>
    node.type === "if_expression"
      ? { condition: node.childForFieldName("condition"), consequence: codeIn(node)[1] ?? null }
      : commonQueries.partsOf(node),
  bodyOf: (fn) => codeIn(codeIn(fn).find(({ type }) => type === "function_body"))[0] ?? null,
  constructors: ["of", "asList", "singletonList", "valueOf", "listOf", "mutableListOf", "arrayOf", "intArrayOf"],
  raisesError: /^throw/,
  runner: {
    // A class in a library's own package comes before the library's on the class path.
    importsIn: (root) =>
      nodesOf(root, ["import_declaration", "package_declaration", "import", "package_header"]).map((node) => ({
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
    translate: (root) => (root.type === "source_file" ? translateKotlin(root) : translateJava(root)),
  },
};
