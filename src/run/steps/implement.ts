import type { Draft } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { now } from "../../store/schema.js";
import { briefFor } from "../brief.js";
import { recordedCalls } from "../calls.js";
import { draftOfProposal } from "../drafts.js";
import type { Step } from "../step.js";
import type { Move } from "../transitions.js";

/** The first patch and each correction alike. */
export const implement: Step = async (context) => {
  const { run, attempts, workspace } = context;
  const { store, trees, base, progress, signal } = workspace;
  const number = attempts.length + 1;
  const withAttempt = (draft: Draft): Move => ({
    to: "SCOPE_VALIDATION",
    attempts: [{ ...draft, number, created_at: now(), agent: run.spec.implementer?.name }],
    changes: { approved_at: undefined },
  });
  if (run.spec.supplied_sha256) return withAttempt(await store.blobs.getJson(run.spec.supplied_sha256));

  // Each time a person sends the run back here is new work; a step that is merely run again is not.
  const answers = (await store.runs.events(run.id)).filter(({ data }) => data.from === "PAUSED_HUMAN_DECISION").length;
  const call = recordedCalls(context, `attempt-${number}.${answers}`);
  const desk = { trees, tree: base, retriever: await workspace.retriever(), call, progress, signal };
  const proposal = await (await workspace.implementer()).propose(await briefFor(context), desk);
  if (proposal.kind !== "declined")
    return withAttempt(await draftOfProposal(workspace, proposal, run.spec.grants.write));
  return {
    to: "PAUSED_HUMAN_DECISION",
    changes: {
      resume_state: run.state,
      failure_class: "SCIENTIFIC_DECISION_REQUIRED",
      stop_reason: `The agent says that the task cannot be done: ${redact(proposal.summary)}`,
      stop_hint: "`repopilot resume` asks it again; `repopilot reject` ends the run.",
    },
  };
};
