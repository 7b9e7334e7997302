import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import { nodesLike, nodesOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { translate } from "./translate.js";

const PROBES = [/^cfg! ?\((not\(|any\(|all\()?test\b/, /^#\[cfg\(not\(test\)\)\]$/];

export const rustSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["rust"],
  kinds: {
    ...commonKinds,
    strings: ["string_literal", "raw_string_literal", "char_literal"],
    numbers: ["integer_literal", "float_literal"],
    calls: ["call_expression", "macro_invocation"],
    functions: ["function_item"],
    assignments: ["assignment_expression", "let_declaration", "const_item", "static_item"],
    branches: ["if_expression"],
    cases: ["match_arm"],
    returns: ["return_expression"],
  },
  returnsLastExpression: true,
  constructors: ["vec"],
  raisesError: /^panic|\b(Err|\w*Error)\(/,
  runner: {
    tamperingIn: (root) =>
      nodesOf(root, ["macro_definition"]).filter((node) => /^(assert|panic)/.test(fieldText(node, "name"))),
    ownText: /^test result: ok|^test \S+ \.\.\. ok/,
    variables: /^RUST_TEST_\w+$/,
    probesIn: (root) => nodesLike(root, ["macro_invocation", "attribute_item"], PROBES),
    introspection: /\b(thread::current|current_exe|Backtrace::)/,
  },
  chance: /random|\brand\b|fastrand|uuid|SystemTime|\b(Instant|Utc|Local)::now|\.elapsed\(|\bprocess::id\b/gi,
  tests: {
    areInline: true,
    folderModule: "mod",
    snapshotLabels: /^(source|expression|assertion_line): .*$/gm,
    translate,
  },
};
