import { z } from "zod";
import type { Critique, Submission } from "./agent.js";
import type { Form } from "./replies.js";

export const critiqueSchema = z.strictObject({
  // The decision comes last, so that a model writes its reasons first.
  findings: z.array(z.string()),
  summary: z.string(),
  decision: z.enum(["APPROVE", "REQUEST_CHANGES", "HUMAN_DECISION"]),
});

/** A correction, or a person, needs something to go on. */
function hasReason({ decision, summary, findings }: Critique): boolean {
  return decision === "APPROVE" || [summary, ...findings].join("").trim() !== "";
}

export function critiqueForm<T extends Critique>({ role, repair }: Submission, schema: z.ZodType<T>): Form<T> {
  const reasoned = schema.refine(hasReason, "a decision other than APPROVE needs a summary or findings");
  return { name: role, schema: reasoned, repair, malformed: "REVIEW_FORMAT_ERROR" };
}
