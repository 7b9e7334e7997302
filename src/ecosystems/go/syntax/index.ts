import { posix } from "node:path";
import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import { nodesOf, stringOf } from "../../../syntax/nodes.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { translate } from "./translate.js";

export const goSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["go"],
  kinds: {
    ...commonKinds,
    strings: ["interpreted_string_literal", "raw_string_literal", "rune_literal"],
    numbers: ["int_literal", "float_literal"],
    functions: ["function_declaration", "method_declaration"],
    assignments: ["assignment_statement", "short_var_declaration", "var_spec", "const_spec"],
    cases: ["expression_case"],
    entries: ["keyed_element"],
    statementWrappers: ["expression_statement", "statement_list"],
  },
  raisesError: /^panic|\b(errors\.New|Errorf|\w*Error)\(/,
  runner: {
    importsIn: (root) =>
      nodesOf(root, ["import_spec"]).map((node) => ({ node, name: stringOf(node.childForFieldName("path") ?? node) })),
    testLibrary: /^(testing$|github\.com\/stretchr\/testify)(?=$|\/)/,
    ownText: /--- PASS: |=== RUN /,
    variables: /^-?test\.(v|run|timeout|paniconexit0)$/,
    introspection: /\b(runtime\.(Callers?|Stack)|debug\.Stack|os\.(Args|Executable))/,
  },
  chance: /random|\brand\b|uuid|\btime\.(Now|Since|Until|After|Tick|NewTimer|NewTicker)\b|getpid|\.pid\b/gi,
  tests: { areInline: false, isSharedWith: (path, user) => posix.dirname(path) === posix.dirname(user), translate },
};
