import { commonMutation, type MutationRules } from "../../project/mutation.js";

export const jvmMutation: MutationRules = {
  ...commonMutation,
  logging: new RegExp(`${commonMutation.logging.source}|^System\\.err\\.`, "i"),
  isExempt: ({ type }) => type === "annotation",
};
