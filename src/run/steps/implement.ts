import type { AgentChoice, Draft } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { now } from "../../store/schema.js";
import { agentContextFor } from "../agent-context.js";
import { patchRequestFor } from "../agent-input.js";
import { draftOfProposal } from "../drafts.js";
import { withFrozenTests, withReproduction } from "../reproduction.js";
import { askPerson } from "../route.js";
import { implementerOf, type Step, type StepContext } from "../step.js";
import type { Move } from "../transitions.js";

/** An agent's patch, or why it says that the task cannot be done. */
export async function askForPatch(context: StepContext, choice: AgentChoice, work: string): Promise<Draft | string> {
  const { run, workspace } = context;
  const agent = await workspace.implementer(choice);
  const request = await withReproduction(context, await patchRequestFor(context));
  const proposal = await agent.propose(request, await agentContextFor(context, work));
  if (proposal.kind === "declined") return `The agent says that the task cannot be done: ${redact(proposal.summary)}`;
  return {
    ...(await draftOfProposal(workspace, await withFrozenTests(context, proposal), run.spec)),
    agent: choice.name,
  };
}

export function withAttempt({ attempts }: StepContext, draft: Draft): Move {
  return {
    to: "SCOPE_VALIDATION",
    attempts: [{ ...draft, number: attempts.length + 1, created_at: now() }],
    changes: { approved_at: undefined },
  };
}

/** The first patch and each correction alike. */
export const implement: Step = async (context) => {
  const { run, attempts, workspace } = context;
  const choice = implementerOf(run, attempts.at(-1));
  if (!choice) {
    const supplied = await workspace.store.blobs.getJson<Draft>(run.spec.supplied_sha256 ?? "");
    return withAttempt(context, { ...supplied, agent: run.spec.implementer?.name });
  }
  const answer = await askForPatch(context, choice, `attempt-${attempts.length + 1}`);
  if (typeof answer !== "string") return withAttempt(context, answer);
  return askPerson(run, answer, "`repopilot resume --note TEXT` asks it again; `repopilot reject` ends the run.");
};
