import { z } from "zod";
import { searchCode } from "../../app/search/search.js";
import { inCheckout, planTask } from "../../app/server/agent-tools.js";
import { SYMBOL_KINDS } from "../../core/plan.js";
import { defineTool, EFFECTS } from "../tool.js";
import { checkout, Lines, Notice } from "./run-fields.js";

export const searchTools = [
  defineTool({
    name: "search_code",
    title: "Search the checkout",
    description:
      "Finds the functions, classes and files of the local checkout that best match a question, an error message or a name, best first. It gives places, with their lines; read the code with your own tools.",
    annotations: EFFECTS.readsCheckout,
    input: {
      query: z.string(),
      limit: z.int().min(1).max(50).default(10),
      files: z.boolean().optional().describe("One result for each file"),
      paths: z.array(z.string()).optional().describe("Only these files, folders and globs"),
      kinds: z.array(z.enum(SYMBOL_KINDS)).optional(),
      ...checkout,
    },
    output: z.object({
      results: z.array(
        Lines.extend({ symbol: z.string(), kind: z.string(), score: z.number(), reasons: z.array(z.string()) }),
      ),
      warnings: z.array(Notice),
    }),
    call: async (host, input) =>
      searchCode(await inCheckout(host, input), { ...input, allowLiveProvider: host.grants.live_provider }),
  }),
  defineTool({
    name: "plan_task",
    title: "Plan a task",
    description:
      "Given a whole task or an issue's text, names the files of the local checkout that it probably concerns, why, and what is unknown. It works offline and runs nothing. To find one thing, use search_code.",
    annotations: EFFECTS.readsCheckout,
    input: { task: z.string(), ...checkout },
    output: z.object({
      run_id: z.string(),
      base_commit: z.string(),
      files: z.array(z.object({ path: z.string(), reasons: z.array(z.string()) })),
      unknowns: z.array(z.string()),
    }),
    call: planTask,
  }),
];
