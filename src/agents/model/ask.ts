import { redact } from "../../core/secrets.js";
import type { AgentContext, Assignment } from "../agent.js";
import { withoutCredentials } from "../credentials.js";
import { paragraphs, withinLimit } from "../prompts.js";
import { answerTo, type Form, jsonSchemaOf } from "../replies.js";
import { withRetries } from "../retry.js";
import { type Model, send, worstCost } from "./request.js";

/** One piece of work for a model. */
export interface ModelSession {
  model: Model;
  context: AgentContext;
  work: Assignment;
  system: string;
}

/** Asks for a structured answer, in a recorded call. */
export function ask<T>({ model, context, work, system }: ModelSession, form: Form<T>, prompt: string): Promise<T> {
  const schema = jsonSchemaOf(form.schema);
  return answerTo(form, (name, complaint) => {
    const text = redact(withoutCredentials(paragraphs(prompt, complaint), [model.apiKey()]));
    const request = { name: form.name, system, prompt: withinLimit(work, text), schema };
    return withRetries(context, model.retries, () =>
      context.call(name, worstCost(model, request), () => send(model, request, context.signal)),
    );
  });
}
