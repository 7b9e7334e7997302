import type { AgentContext, Critique, Submission } from "../agent.js";
import { critiqueForm, critiqueSchema } from "../critique.js";
import { criticRules, DECISIONS, describeSubmission, paragraphs } from "../prompts.js";
import { ask } from "./ask.js";
import { LookupLog } from "./lookup-log.js";
import { LOOKUPS, type Lookup, lookupsSchema } from "./lookups.js";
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
export async function review(model: Model, work: Submission, context: AgentContext): Promise<Critique> {
  context.progress(`Asking ${model.model} for the ${work.role}`);
  const session = { model, context, work, system: criticRules(work.role) };
  const lookupLog = new LookupLog(context);
  await lookupLog.lookUp(work.tree, changedCode(work.diff));
  const prompt = () => paragraphs(describeSubmission(work), lookupLog.toString(), DECISIONS);
  for (let turn = 1; turn < MAX_TURNS; turn++) {
    const form = { ...critiqueForm(work, lookingSchema), name: turn === 1 ? work.role : `${work.role}-${turn}` };
    const { lookups, ...critique } = await ask(session, form, paragraphs(prompt(), LOOK));
    if (lookups.length === 0) return critique;
    if (!(await lookupLog.lookUp(work.tree, lookups))) break;
  }
  return ask(session, { ...critiqueForm(work, critiqueSchema), name: `${work.role}-last` }, prompt());
}
