// Under --reproduce, a failing test comes before the first patch.
import type { PatchRequest } from "../../agents/agent.js";
import type { AgentChoice } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { decode } from "../../core/text.js";
import { checkReproduction, type Reproduced } from "../../proof/reproduction.js";
import { agentContextFor } from "../agent-context.js";
import { failuresIn, patchRequestFor } from "../agent-input.js";
import { draftOfProposal } from "../drafts.js";
import { askPerson } from "../route.js";
import { patchedTree, type Step, type StepContext } from "../step.js";

const MOST_TRIES = 2;
const HINT = "`repopilot resume --note TEXT` asks it again; `repopilot reject` ends the run.";
const INSTRUCTION = `Do not carry out the task below yet. Only add a test that shows it is not done: one that fails on the code as it is, by an assertion or by the error that the task names, and that will pass once the task is done.
Change nothing but tests, and leave the existing ones as they are. Use the project's runner and style.`;

async function tryOnce(context: StepContext, choice: AgentChoice, work: string, previous: PatchRequest["previous"]) {
  const { run, workspace } = context;
  const request = await patchRequestFor(context);
  const asked = { ...request, task: `${INSTRUCTION}\n\n${request.task}`, expect_fix: [], previous };
  const proposal = await (await workspace.implementer(choice)).propose(asked, await agentContextFor(context, work));
  if (proposal.kind === "declined") return redact(proposal.summary);
  const draft = await draftOfProposal(workspace, proposal, run.spec);
  const refusal = draft.reasons?.[0]?.message;
  const found: Reproduced = refusal
    ? { objection: refusal }
    : await checkReproduction(
        await workspace.proofContext(),
        workspace.base,
        await patchedTree(workspace, draft),
        run.spec.task,
      );
  return { draft, found };
}

/** The implementer writes the test, or in a tournament the first arm's agent. */
export const reproduce: Step = async (context) => {
  const { run, workspace } = context;
  const choice = run.spec.arms?.[0]?.agent ?? run.spec.implementer;
  if (!choice) throw new Error(`Run ${run.id} has no agent to write a test.`);
  let previous: PatchRequest["previous"];
  for (let number = 1; number <= MOST_TRIES; number++) {
    workspace.progress("Asking for a test that fails");
    const answer = await tryOnce(context, choice, `reproduction-${number}`, previous);
    if (typeof answer === "string") return askPerson(run, `The agent says that no test can show this: ${answer}`, HINT);
    const {
      draft: { patch_sha256, changed_files },
      found,
    } = answer;
    if ("tests" in found) {
      const [{ tests }, output] = [found, failuresIn(found.suite, new Set(found.tests))];
      return { to: "IMPLEMENTATION", changes: { reproduction: { patch_sha256, changed_files, tests, output } } };
    }
    const diff = decode(await workspace.store.blobs.get(patch_sha256));
    previous = { diff, objections: [found.objection], test_output: "" };
  }
  return askPerson(run, `The agent wrote no test that reproduces the task. ${previous?.objections[0]}`, HINT);
};
