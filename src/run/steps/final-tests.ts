import { isAccepted } from "../../core/status.js";
import { lastAttempt, type Step } from "../step.js";

/** The last gate: whatever came before, only an accepted patch is offered to a person. */
export const finalTests: Step = async (context) => {
  if (!isAccepted(lastAttempt(context))) throw new Error(`Run ${context.run.id} reached its last gate unproven.`);
  return { to: "READY_FOR_HUMAN_REVIEW" };
};
