import { commonMutation, type MutationRules } from "../../project/mutation.js";

export const goMutation: MutationRules = {
  ...commonMutation,
  operations: ["binary_expression", "assignment_statement", "inc_statement", "dec_statement"],
  emptyStatement: "{}",
  logging: /^(\w+\.)*([gks]?log|logger|logrus)\.\w+\(/i,
};
