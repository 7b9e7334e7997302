import { z } from "zod";
import { scopeOf } from "../../core/paths.js";
import type { Analysis, Excerpt } from "../../core/plan.js";
import type { AgentContext, PatchRequest } from "../agent.js";
import { describePatchRequest, IMPLEMENTER_RULES, paragraphs, section } from "../prompts.js";
import { ask } from "./ask.js";
import { showCode } from "./lookups.js";
import type { Model } from "./request.js";

const strings = z.array(z.string()).default([]);
const schema = z.object({
  summary: z.string(),
  target_files: strings,
  symbols: strings,
  changes: strings,
  uncertainties: strings,
});

const ANALYSE = `Analyse the task: which files and symbols to change, how, and what you are unsure of.
Reply with one JSON object: {"summary": string, "target_files": [paths], "symbols": [names], "changes": [strings], "uncertainties": [strings]}.`;

export function retrieve(
  { task, previous, baseline_failures, retrieval_limit }: PatchRequest,
  context: AgentContext,
): Promise<Excerpt[]> {
  const failure = previous ? previous.test_output || previous.objections.join("\n") : baseline_failures;
  return context.retriever.context({ task, failure, limit: retrieval_limit });
}

export function describeWork(patchRequest: PatchRequest, code: readonly Excerpt[]): string {
  return paragraphs(
    describePatchRequest(patchRequest, false),
    section("Code", showCode(code, scopeOf(patchRequest.allowed_paths))),
  );
}

export function analyse(
  model: Model,
  context: AgentContext,
  patchRequest: PatchRequest,
  code: readonly Excerpt[],
): Promise<Analysis> {
  context.progress(`Asking ${model.model} to analyse the task`);
  return ask(
    { model, context, work: patchRequest, system: IMPLEMENTER_RULES },
    { name: "analysis", schema, repair: true, malformed: "MECHANICAL_OUTPUT_ERROR" },
    paragraphs(describeWork(patchRequest, code), ANALYSE),
  );
}
