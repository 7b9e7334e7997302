import type { Node } from "web-tree-sitter";
import { commonMutation, type MutationRules } from "../../project/mutation.js";

function isTestItem({ previousNamedSibling: before }: Node): boolean {
  return (
    before?.type === "attribute_item" && (/^#\[(cfg\(test\)|(\w+::)*test\b)/.test(before.text) || isTestItem(before))
  );
}

export const rustMutation: MutationRules = {
  ...commonMutation,
  operations: ["binary_expression", "compound_assignment_expr"],
  logging: /^(\w+::)*(trace|debug|info|warn|error|eprintln|dbg|debug_assert\w*)!/,
  isExempt: (node) => node.type === "attribute_item" || isTestItem(node),
};
