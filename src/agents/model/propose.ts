// The built-in agent's loop. Each turn may edit the draft, look at code and run tests; one that asks for nothing ends it.
import { z } from "zod";
import type { Edit } from "../../patch/edits.js";
import { type AgentContext, OutOfMoney, type PatchRequest, type Proposal } from "../agent.js";
import { IMPLEMENTER_RULES, paragraphs, section } from "../prompts.js";
import { analyse, describeWork, retrieve } from "./analyse.js";
import { ask } from "./ask.js";
import { Draft } from "./draft.js";
import { LookupLog } from "./lookup-log.js";
import { LOOKUPS, lookupsSchema } from "./lookups.js";
import type { Model } from "./request.js";

const MAX_TURNS = 20;
const MAX_TEST_RUNS = 6;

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
The edits are made to the code as it is now, with any that you made in earlier turns. The action is one of:
- "replace": original_snippet is text copied exactly from the file, long enough to occur there once; new_snippet takes its place.
- "create": new_snippet is the new file's content.
- "delete": removes the file.
Leave cannot_do empty, unless the task cannot be done: then it says why.`;
const LOOK = `${LOOKUPS}
They see your edits, except "search". A reply that asks for nothing hands your patch in, so sum all of it up there.`;
const TEST = 'To run the tests that your edits affect, add "run_tests": true. You are shown the results, and go on.';

function toEdit({ path, action, original_snippet, new_snippet }: z.infer<typeof editSchema>): Edit {
  if (action === "replace") return { action, path, original: original_snippet, replacement: new_snippet };
  return action === "create" ? { action, path, content: new_snippet } : { action, path };
}

interface Loop {
  model: Model;
  context: AgentContext;
  patchRequest: PatchRequest;
  /** The task, the retrieved code and the analysis. */
  work: string;
  schemas: Schemas;
  draft: Draft;
  log: LookupLog;
}

async function askForTurn(loop: Loop, turn: number, tools: keyof Schemas): Promise<Reply> {
  const { model, context, patchRequest, work, schemas, draft, log } = loop;
  context.progress(`Asking ${model.model} for a patch${turn === 1 ? "" : ` (turn ${turn})`}`);
  return ask(
    { model, context, work: patchRequest, system: IMPLEMENTER_RULES },
    {
      name: turn === 1 ? "patch" : `patch-${turn}`,
      schema: schemas[tools],
      repair: true,
      malformed: "MECHANICAL_OUTPUT_ERROR",
    },
    paragraphs(
      work,
      log.toString(),
      await draft.describe(),
      PATCH,
      tools === "patch" ? "This is your last turn." : LOOK,
      tools === "testing" ? TEST : "",
    ),
  );
}

async function takeTurns(loop: Loop): Promise<Proposal> {
  const { context, draft, log } = loop;
  let testRunsLeft = context.runTests ? MAX_TEST_RUNS : 0;
  for (let turn = 1, isLearning = true; ; turn++) {
    const isLast = !isLearning || turn === MAX_TURNS;
    const reply = await askForTurn(loop, turn, isLast ? "patch" : testRunsLeft > 0 ? "testing" : "looking");
    const { summary, edits, cannot_do, lookups = [], run_tests } = reply;
    const goesOn = lookups.length > 0 || run_tests;
    if (edits.length === 0 && !goesOn && cannot_do.trim()) return { kind: "declined", summary: cannot_do };
    const edited = await draft.edit(edits.map(toEdit), summary);
    // With nothing to lose, a faulty patch is an attempt like any other agent's. Earlier turns' edits are worth a retry.
    if (!goesOn && (draft.isEmpty || !edited.fault)) return edited.offer;
    if (isLast) return draft.offer;
    isLearning = edited.fault ? log.add(edited.fault) : edited.isNew === true;
    if (await log.lookUp(draft.tree, lookups)) isLearning = true;
    if (!run_tests || edited.fault) continue;
    testRunsLeft--;
    if (log.add(await draft.test(turn))) isLearning = true;
  }
}

/** Analyses once in a run, and then works in turns. */
export async function propose(model: Model, patchRequest: PatchRequest, context: AgentContext): Promise<Proposal> {
  const { allowed_paths, previous } = patchRequest;
  const code = await retrieve(patchRequest, context);
  const analysis = previous?.analysis ?? (await analyse(model, context, patchRequest, code));
  const work = paragraphs(describeWork(patchRequest, code), section("Your analysis", JSON.stringify(analysis)));
  const [draft, log] = [new Draft(context, allowed_paths), new LookupLog(context)];
  const files = await context.trees.list(context.tree);
  const unseen = [...analysis.target_files, ...(previous?.changed_files ?? [])].filter(
    (path) => files.has(path) && !code.some((excerpt) => excerpt.path === path),
  );
  await log.lookUp(
    context.tree,
    unseen.map((argument) => ({ tool: "read", argument, start_line: 1 })),
  );
  const isOnlyFiles = allowed_paths.length > 0 && allowed_paths.every((path) => files.has(path));
  const schemas = schemasFor(isOnlyFiles ? allowed_paths : undefined);
  const proposal = await takeTurns({ model, context, patchRequest, work, schemas, draft, log }).catch((error) => {
    if (!(error instanceof OutOfMoney) || draft.isEmpty) throw error;
    return { ...draft.offer, summary: `${draft.offer.summary} (The money ran out, so this may be unfinished.)` };
  });
  return { ...proposal, analysis };
}
