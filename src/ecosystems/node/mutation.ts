import { commonMutation, type MutationRules } from "../../project/mutation.js";

export const nodeMutation: MutationRules = {
  ...commonMutation,
  operations: ["binary_expression", "augmented_assignment_expression", "update_expression"],
  operators: { ...commonMutation.operators, "===": "!==", "!==": "===", "??": "&&" },
  logging: new RegExp(`${commonMutation.logging.source}|^(console\\.\\w+|debug|log)\\(`, "i"),
  isExempt: ({ type }) => /^(type_\w+|interface_declaration|ambient_declaration)$/.test(type),
};
