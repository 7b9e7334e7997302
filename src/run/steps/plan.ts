import type { Step } from "../step.js";

export const plan: Step = async ({ run: { spec }, workspace }) => {
  if (spec.kind === "verify") return { to: "BASELINE_VALIDATION" };
  workspace.progress("Finding the code for the task");
  const changes = { plan: await (await workspace.retriever()).plan(spec.task) };
  return { to: spec.implementer ? "BASELINE_VALIDATION" : "PLANNED", changes };
};
