import type { Critique, Submission } from "../../agents/agent.js";
import { withoutTests } from "../../core/proof.js";
import type { AgentChoice, Attempt, Opinion } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { clip, decode } from "../../core/text.js";
import { agentContextFor } from "../agent-context.js";
import { assignmentFor } from "../agent-input.js";
import { afterOpinion, nextGate, type Stage } from "../route.js";
import { patchedTree, provenAttempt, type Step, type StepContext } from "../step.js";

const MAX_FINDINGS = 50;

function judgementOf(attempt: Attempt) {
  const { verdict, assurance, tests, unproven, unrun, differences, comparisons, surviving_mutants } = attempt;
  const { reasons = [], warnings = [], not_run = [], edited_tests = [] } = attempt;
  if (!verdict || !assurance || !tests) return withoutTests("INCONCLUSIVE", []);
  const depth = { unproven, unrun, differences, comparisons, surviving_mutants };
  return { verdict, assurance, reasons, warnings, tests, not_run, edited_tests, ...depth };
}

async function submissionFor(context: StepContext, attempt: Attempt, role: Stage): Promise<Submission> {
  const { run, workspace } = context;
  const { patch_sha256, changed_files } = attempt;
  return {
    ...(await assignmentFor(context)),
    role,
    diff: decode(await workspace.store.blobs.get(patch_sha256)),
    patch_sha256,
    changed_files,
    tree: await patchedTree(workspace, attempt),
    judgement: judgementOf(attempt),
    findings: role === "review" ? attempt.audit?.findings : undefined,
    repair: run.spec.job?.repair_malformed_output ?? true,
  };
}

async function ask(context: StepContext, attempt: Attempt, stage: Stage, choice: AgentChoice): Promise<Critique> {
  const critic = await context.workspace.critic(choice);
  const agentContext = await agentContextFor(context, `${stage}-${attempt.number}`);
  const { decision, summary, findings } = await critic.critique(
    await submissionFor(context, attempt, stage),
    agentContext,
  );
  const kept = (text: string) => clip(redact(text), 4000);
  return { decision, summary: kept(summary), findings: findings.slice(0, MAX_FINDINGS).map(kept) };
}

/** A run has one audit of a diff, so an implementer that sends the same patch again does not get a second throw. */
function earlierAudit({ attempts }: StepContext, { number, patch_sha256 }: Attempt): Opinion | undefined {
  const same = attempts.filter((each) => each.number < number && each.patch_sha256 === patch_sha256);
  const audit = same.map((each) => each.audit).findLast((each) => each && each.decision !== "HUMAN_DECISION");
  return audit && { ...audit, cached: true };
}

function critiqueStep(stage: Stage, role: "auditor" | "reviewer"): Step {
  return async (context) => {
    const { run, workspace } = context;
    const [attempt, choice] = [provenAttempt(context), run.spec[role]];
    if (!choice) return { to: nextGate(run.spec, run.state) };
    const cached = stage === "audit" && earlierAudit(context, attempt);
    if (cached) return afterOpinion(run, attempt, stage, cached);
    workspace.progress(`Asking the ${role} (${choice.name})`);
    const critique = await ask(context, attempt, stage, choice);
    const opinion = { agent: choice.name, ...critique, settled_at: attempt[stage]?.settled_at };
    return afterOpinion(run, attempt, stage, opinion);
  };
}

export const audit = critiqueStep("audit", "auditor");
export const review = critiqueStep("review", "reviewer");
