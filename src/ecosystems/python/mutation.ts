import { commonMutation, type MutationRules } from "../../project/mutation.js";
import { fieldText } from "../../syntax/parse.js";

export const pythonMutation: MutationRules = {
  operations: ["binary_operator", "comparison_operator", "boolean_operator", "augmented_assignment"],
  operators: {
    ...commonMutation.operators,
    and: "or",
    or: "and",
    "//": "*",
    is: "is not",
    "is not": "is",
    in: "not in",
    "not in": "in",
  },
  booleans: { True: "False", False: "True" },
  negated: (condition) => `not (${condition})`,
  emptyStatement: "pass",
  logging: new RegExp(`${commonMutation.logging.source}|^(warnings\\.)?warn\\(`, "i"),
  isExempt: (node) =>
    node.type === "type" || (node.type === "if_statement" && /\bTYPE_CHECKING$/.test(fieldText(node, "condition"))),
};
