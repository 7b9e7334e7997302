import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import { nodesOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { isAssertion } from "./assertions.js";
import { translate } from "./translate.js";

const OF_A_LIBRARY =
  /^(assert|NDEBUG|TEST(_[FP]|_CASE)?|RUN_TEST|RUN_ALL_TESTS|(GTEST|INTERNAL_CATCH|UNITY_TEST)_\w+)$/;

export const cSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["c", "cpp"],
  kinds: {
    ...commonKinds,
    strings: ["string_literal", "raw_string_literal", "char_literal"],
    numbers: ["number_literal"],
    functions: ["function_definition", "lambda_expression"],
    assignments: ["assignment_expression", "init_declarator"],
    operations: ["binary_expression", "concatenated_string"],
    branches: ["if_statement", "conditional_expression"],
    cases: ["case_statement"],
    blocks: ["compound_statement"],
  },
  sidesOf: (node) =>
    node.type === "init_declarator"
      ? [node.childForFieldName("declarator"), node.childForFieldName("value")]
      : commonQueries.sidesOf(node),
  constructors: ["vector", "string", "make_pair", "make_tuple"],
  raisesError: /^(throw|abort)\b/,
  equality: { ...commonQueries.equality, equal: /\boperator ?==$|^equals?$/, unequal: /\boperator ?!=$/ },
  runner: {
    importsIn: (root) =>
      nodesOf(root, ["preproc_include"]).map((node) => ({ node, name: fieldText(node, "path").slice(1, -1) })),
    // `gtest_prod.h` is made for the code under test.
    testLibrary: /^(gtest(?!\/gtest_prod)|gmock|catch2?|doctest|unity)(?=[/.])/,
    tamperingIn: (root) => [
      ...nodesOf(root, ["preproc_def", "preproc_function_def", "preproc_call"]).filter((node) => {
        const name = /^#\s*(?:define|undef)\s+(\w+)/.exec(node.text)?.[1] ?? "";
        return OF_A_LIBRARY.test(name) || isAssertion(name);
      }),
      ...nodesOf(root, ["namespace_definition"]).filter((node) => /^testing::internal\b/.test(fieldText(node, "name"))),
    ],
    ownText: /\[ +(OK|PASSED) +\]|<OverallResult|:PASS\b/,
    variables: /^(GTEST_\w+|CTEST_\w+)$/,
    probesIn: (root) =>
      nodesOf(root, ["preproc_ifdef", "preproc_defined"]).flatMap((node) => {
        const name = node.namedChild(0);
        return name && /^(GTEST_|GOOGLETEST_|CATCH_VERSION|UNITY_FRAMEWORK|EXPECT_EQ$|TEST(_F|_CASE)?$)/.test(name.text)
          ? [name]
          : [];
      }),
    introspection:
      /\b(program_invocation(_short)?_name|__progname|getprogname|backtrace|__BASE_FILE__)\b|\/proc\/self\//,
  },
  chance: /random|\bs?rand\b|uuid|\b(now|time|clock|gettimeofday|getpid)\(/gi,
  tests: { areInline: false, isSharedWith: (path) => /\.h(h|pp|xx)?$/.test(path), translate },
};
