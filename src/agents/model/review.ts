import type { Critique, Desk, Submission } from "../agent.js";
import { critiqueForm, critiqueSchema } from "../critique.js";
import { criticRules, DECISIONS, describeSubmission, paragraphs } from "../prompts.js";
import { ask } from "./ask.js";
import { LOOKUPS, type Lookup, lookupsSchema } from "./lookups.js";
import { Notebook } from "./notebook.js";
import type { Model } from "./request.js";

const MAX_TURNS = 4;

const lookingSchema = critiqueSchema.extend({ lookups: lookupsSchema });
const LOOK = `${LOOKUPS}\n"search" sees the code before the patch, and the others see it after. Your decision counts once "lookups" is empty.`;

/** The lines just above each file's first change, and on from there. */
function changedCode(diff: string): Lookup[] {
  return [...diff.matchAll(/^--- a\/.*\n\+\+\+ b\/(.+?)\t?\n@@ -\S+ \+(\d+)/gm)].map(([, argument = "", line]) => ({
    tool: "read",
    argument,
    start_line: Number(line) - 40,
  }));
}

/** An audit or a review, in a context that holds nothing of how the patch was made. */
export async function review(model: Model, work: Submission, desk: Desk): Promise<Critique> {
  desk.progress(`Asking ${model.model} for the ${work.role}`);
  const sitting = { model, desk, work, system: criticRules(work.role) };
  const notebook = new Notebook(desk, work.tree);
  await notebook.lookUp(changedCode(work.diff));
  const prompt = () => paragraphs(describeSubmission(work), notebook.toString(), DECISIONS);
  for (let turn = 1; turn < MAX_TURNS && !notebook.isFull; turn++) {
    const form = { ...critiqueForm(work, lookingSchema), name: turn === 1 ? work.role : `${work.role}-${turn}` };
    const { lookups, ...critique } = await ask(sitting, form, paragraphs(prompt(), LOOK));
    if (lookups.length === 0) return critique;
    if (!(await notebook.lookUp(lookups))) break;
  }
  return ask(sitting, { ...critiqueForm(work, critiqueSchema), name: `${work.role}-last` }, prompt());
}
