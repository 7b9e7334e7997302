import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import { nodesOf } from "../../../syntax/nodes.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { runner } from "./runner-access.js";
import { translate } from "./translate.js";

export const nodeSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["javascript", "typescript", "tsx"],
  kinds: {
    ...commonKinds,
    strings: ["string", "template_string"],
    numbers: ["number"],
    functions: ["function_declaration", "method_definition", "function_expression", "arrow_function"],
    assignments: ["assignment_expression", "variable_declarator"],
    branches: ["if_statement", "ternary_expression"],
    cases: ["switch_case"],
    entries: ["pair"],
    blocks: ["statement_block"],
  },
  // A directive, such as "use strict".
  isDocstring: (node) => node.type === "string" && node.parent?.type === "expression_statement",
  otherEntriesIn: (root) =>
    nodesOf(root, ["array"]).filter(
      ({ namedChildCount, parent }) =>
        namedChildCount === 2 && parent?.type === "array" && /^new Map\b/.test(parent.parent?.parent?.text ?? ""),
    ),
  equality: {
    ...commonQueries.equality,
    operators: ["==", "===", "in"],
    equal: /^(eq|Equals?|equals|isEqual|asymmetricMatch)$/,
  },
  runner,
  chance:
    /random|\brand\b|uuid|\bDate\.now|\bnew Date\b(?!\([^)])|\bperformance\.(now|mark|measure)|\bTemporal\.Now|hrtime|\bprocess\.(uptime|cpuUsage)|\.pid\b/gi,
  tests: { areInline: false, folderModule: "index", snapshotLabels: /^exports\[`.*?`\] = /gm, translate },
};
