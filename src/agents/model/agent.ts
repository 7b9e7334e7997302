import { z } from "zod";
import type { Analysis } from "../../core/plan.js";
import type { Edit } from "../../patch/edits.js";
import type { Agent, Brief, Desk } from "../agent.js";
import { proposalOfEdits } from "../edits.js";
import { ask } from "./ask.js";
import { ANALYSE, describeWork, PATCH, SYSTEM } from "./prompts.js";
import type { ModelSettings } from "./settings.js";

const analysisSchema = z.object({
  summary: z.string(),
  target_files: z.array(z.string()),
  symbols: z.array(z.string()),
  changes: z.array(z.string()),
  uncertainties: z.array(z.string()),
});

const patchSchema = z.object({
  summary: z.string(),
  cannot_do: z.string(),
  edits: z.array(
    z.object({
      path: z.string(),
      action: z.enum(["replace", "create", "delete"]),
      original_snippet: z.string(),
      new_snippet: z.string(),
    }),
  ),
});

function toEdit({ path, action, original_snippet, new_snippet }: z.infer<typeof patchSchema>["edits"][number]): Edit {
  if (action === "replace") return { action, path, original: original_snippet, replacement: new_snippet };
  return action === "create" ? { action, path, content: new_snippet } : { action, path };
}

export async function gather(brief: Brief, desk: Desk): Promise<string> {
  const failure = brief.previous?.test_output || brief.baseline_failures;
  return describeWork(brief, await desk.retriever.context({ task: brief.task, failure, limit: brief.retrieval_limit }));
}

export function askForAnalysis(settings: ModelSettings, desk: Desk, work: string): Promise<Analysis> {
  desk.progress(`Asking ${settings.model} to analyse the task`);
  return ask(settings, desk, {
    name: "analysis",
    system: SYSTEM,
    prompt: `${work}\n\n${ANALYSE}`,
    schema: analysisSchema,
  });
}

/** The built-in agent: retrieve, analyse, then edit by exact snippets. */
export function modelAgent(settings: ModelSettings): Agent {
  return {
    critique: (submission, desk) =>
      ask(settings, desk, {
        name: submission.role,
        system: "You review a patch that someone else wrote.",
        prompt: `## Task\n${submission.task}\n\n## Diff\n${submission.diff}`,
        schema: z.object({
          decision: z.enum(["APPROVE", "REQUEST_CHANGES", "HUMAN_DECISION"]),
          summary: z.string(),
          findings: z.array(z.string()),
        }),
      }),
    async propose(brief, desk) {
      const work = await gather(brief, desk);
      const analysis = brief.previous?.analysis ?? (await askForAnalysis(settings, desk, work));
      desk.progress(`Asking ${settings.model} for a patch`);
      const prompt = `${work}\n\n## Your analysis\n${JSON.stringify(analysis)}\n\n${PATCH}`;
      const { summary, cannot_do, edits } = await ask(settings, desk, {
        name: "patch",
        system: SYSTEM,
        prompt,
        schema: patchSchema,
      });
      if (edits.length === 0 && cannot_do.trim()) return { kind: "declined", summary: cannot_do, analysis };
      return { ...(await proposalOfEdits(desk.trees, desk.tree, edits.map(toEdit), summary)), analysis };
    },
  };
}
