import { z } from "zod";
import { unique } from "../../core/collections.js";
import { tidyPath } from "../../core/paths.js";
import { clip } from "../../core/text.js";
import type { Edit } from "../../patch/edits.js";
import { inspectTree, outOfScope } from "../../patch/inspect.js";
import type { AgentContext, Offer, PatchRequest, Proposal } from "../agent.js";
import { proposalOfEdits } from "../edits.js";
import { IMPLEMENTER_RULES, paragraphs, section } from "../prompts.js";
import { analyse, describeWork, retrieve } from "./analyse.js";
import { ask } from "./ask.js";
import { LookupLog } from "./lookup-log.js";
import { LOOKUPS, lookupsSchema } from "./lookups.js";
import type { Model } from "./request.js";

const MAX_TURNS = 8;
const MAX_TRIALS = 3;
const MAX_TRIAL_CHARACTERS = 8000;

const editSchema = z.object({
  path: z.string(),
  action: z.enum(["replace", "create", "delete"]),
  original_snippet: z.string().default(""),
  new_snippet: z.string(),
});
/** `paths` are only offered: a server that holds its model to the schema then keeps it in scope. */
function schemasFor(paths: readonly string[] | undefined) {
  const edits = z.array(paths ? editSchema.extend({ path: z.string().meta({ enum: paths }) }) : editSchema);
  const patch = z.object({ summary: z.string(), edits, cannot_do: z.string().default("") });
  const looking = patch.extend({ lookups: lookupsSchema });
  return { patch, looking, testing: looking.extend({ run_tests: z.boolean().default(false) }) };
}
type Schemas = ReturnType<typeof schemasFor>;
type Reply = z.infer<Schemas["patch"]> & Partial<z.infer<Schemas["testing"]>>;

const PATCH = `Reply with one JSON object: {"summary": string, "edits": [{"path", "action", "original_snippet", "new_snippet"}], "cannot_do": ""}.
The edits are the whole patch, against the code as it is shown above. The action is one of:
- "replace": original_snippet is text copied exactly from the file, long enough to occur there once; new_snippet takes its place.
- "create": new_snippet is the new file's content.
- "delete": removes the file.
Leave cannot_do empty, unless the task cannot be done: then it says why.`;
const LOOK = `${LOOKUPS}\nLeave "edits" empty while you look.`;
const TEST = 'To see the tests\' results before you hand the edits in, add "run_tests": true.';

function toEdit({ path, action, original_snippet, new_snippet }: z.infer<typeof editSchema>): Edit {
  if (action === "replace") return { action, path, original: original_snippet, replacement: new_snippet };
  return action === "create" ? { action, path, content: new_snippet } : { action, path };
}

/** Of edits that cannot be made, the scope is named first: a better snippet would not mend that. */
async function offerOf(
  { trees, tree }: AgentContext,
  { allowed_paths }: PatchRequest,
  edits: Edit[],
  summary: string,
): Promise<Offer> {
  const offer = await proposalOfEdits(trees, tree, edits, summary);
  if (offer.kind !== "refused") return offer;
  const [refusal = offer.refusal] = outOfScope(unique(edits.map(({ path }) => tidyPath(path))), allowed_paths);
  return { ...offer, refusal };
}

/** What went wrong with a draft, or nothing. A draft that the run would refuse is not run here either. */
async function tryOut(context: AgentContext, patchRequest: PatchRequest, offer: Offer, turn: number): Promise<string> {
  if (offer.kind === "refused") return offer.refusal.message;
  const { refusals } = await inspectTree(context.trees, context.tree, offer.tree, patchRequest.allowed_paths);
  if (refusals.length > 0) return refusals.map(({ message }) => message).join("\n");
  context.progress("Running the tests on a draft");
  return context.call(`tests-${turn}`, 0, async () => ({
    reply: (await context.runTests?.(offer.tree)) ?? "",
    cost_usd: 0,
  }));
}

/** Analyses once in a run. Then each turn looks at more code, tries a draft, or hands the patch in. */
export async function propose(model: Model, patchRequest: PatchRequest, context: AgentContext): Promise<Proposal> {
  const code = await retrieve(patchRequest, context);
  const analysis = patchRequest.previous?.analysis ?? (await analyse(model, context, patchRequest, code));
  const work = paragraphs(describeWork(patchRequest, code), section("Your analysis", JSON.stringify(analysis)));
  const lookupLog = new LookupLog(context, context.tree);
  const files = await context.trees.list(context.tree);
  const unseen = [...analysis.target_files, ...(patchRequest.previous?.changed_files ?? [])].filter(
    (path) => files.has(path) && !code.some((excerpt) => excerpt.path === path),
  );
  await lookupLog.lookUp(unseen.map((argument) => ({ tool: "read", argument, start_line: 1 })));

  const { allowed_paths } = patchRequest;
  const isOnlyFiles = allowed_paths.length > 0 && allowed_paths.every((path) => files.has(path));
  const schemas = schemasFor(isOnlyFiles ? allowed_paths : undefined);
  let trialsLeft = context.runTests ? MAX_TRIALS : 0;
  for (let turn = 1, isLearning = true; ; turn++) {
    const mayLook = isLearning && turn < MAX_TURNS && !lookupLog.isFull;
    const mayTest = mayLook && trialsLeft > 0;
    context.progress(`Asking ${model.model} for a patch`);
    const reply: Reply = await ask(
      { model, context, work: patchRequest, system: IMPLEMENTER_RULES },
      {
        name: turn === 1 ? "patch" : `patch-${turn}`,
        schema: mayTest ? schemas.testing : mayLook ? schemas.looking : schemas.patch,
        repair: true,
        malformed: "MECHANICAL_OUTPUT_ERROR",
      },
      paragraphs(work, lookupLog.toString(), PATCH, mayLook ? LOOK : "", mayTest ? TEST : ""),
    );
    const { summary, edits, cannot_do, lookups = [], run_tests } = reply;
    if (edits.length === 0 && lookups.length > 0) {
      isLearning = await lookupLog.lookUp(lookups);
      continue;
    }
    if (edits.length === 0 && cannot_do.trim()) return { kind: "declined", summary: cannot_do, analysis };
    const offer = await offerOf(context, patchRequest, edits.map(toEdit), summary);
    const faults = run_tests ? await tryOut(context, patchRequest, offer, turn) : "";
    if (!faults) return { ...offer, analysis };
    trialsLeft--;
    const draft = `### A draft, which is not applied\n${clip(JSON.stringify(edits), MAX_TRIAL_CHARACTERS)}`;
    isLearning = lookupLog.add(`${draft}\nWhat failed with it:\n${clip(faults, MAX_TRIAL_CHARACTERS)}`);
  }
}
