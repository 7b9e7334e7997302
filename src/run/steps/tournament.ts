import { type Arm, type ArmResult, type Draft, StepFailure, type Tournament } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { crossTest } from "../cross-tests.js";
import { withDisagreements } from "../disagreements.js";
import { judged } from "../proving.js";
import { entrantsOf, nearestMiss, passes, rank } from "../ranking.js";
import { recordedSpent } from "../spending.js";
import type { Step, StepContext } from "../step.js";
import type { Move } from "../transitions.js";
import { askForPatch, withAttempt } from "./implement.js";

/** An arm whose agent fails drops out, so that the others need not wait for its quota. */
async function patchOf(context: StepContext, { name, agent, supplied_sha256 = "" }: Arm): Promise<Draft | string> {
  if (!agent) return context.workspace.store.blobs.getJson<Draft>(supplied_sha256);
  return askForPatch(context, agent, `arm-${name}`).catch((error) => {
    context.workspace.signal.throwIfAborted();
    if (error instanceof StepFailure) return `${error.failureClass}: ${redact(error.message)}`;
    throw error;
  });
}

async function play(context: StepContext, arm: Arm, earlier: readonly ArmResult[]): Promise<ArmResult> {
  const { name } = arm;
  context.workspace.progress(`Playing the arm ${name}`);
  const patch = await patchOf(context, arm);
  if (typeof patch === "string") return { name, failure: patch };
  const draft = { ...patch, agent: name };
  if (draft.verdict === "REFUSED") return { name, draft };
  const twin = entrantsOf(earlier).find((each) => each.draft.patch_sha256 === draft.patch_sha256);
  return twin ? { name, draft: twin.draft, same_as: twin.name } : { name, draft: await judged(context, draft) };
}

async function settle(context: StepContext, arms: ArmResult[]): Promise<Tournament> {
  const passing = entrantsOf(arms).filter(passes);
  if (passing.length <= 1) return { arms, ...(passing[0] && { winner: passing[0].name, decided_by: "only-pass" }) };
  const finalists = await crossTest(context.workspace, passing);
  const measured = arms.map((arm) => {
    const { size, cross_failures } = finalists.find(({ name }) => name === arm.name) ?? {};
    return { ...arm, size, cross_failures };
  });
  return { arms: measured, ...rank(finalists) };
}

async function decide(context: StepContext, arms: ArmResult[]): Promise<Move> {
  const { proof, reproduce } = context.run.spec;
  const settled = await settle(context, arms);
  const result = proof.deep || reproduce ? await withDisagreements(context.workspace, settled) : settled;
  const entrants = entrantsOf(arms);
  const chosen = entrants.find(({ name }) => name === result.winner) ?? nearestMiss(entrants);
  if (!chosen) {
    const message = `No arm gave a patch.${arms.map(({ name, failure }) => `\n${name}: ${failure}`).join("")}`;
    throw new StepFailure("MECHANICAL_OUTPUT_ERROR", message, "`repopilot agents doctor` checks the agents.");
  }
  // The patch cost what it took to find it among the others.
  const next = withAttempt(context, { ...chosen.draft, spent: recordedSpent(context.run) });
  return { ...next, changes: { ...next.changes, tournament: result } };
}

/** One step for each arm, and one to choose. The chosen patch is the run's first attempt. */
export const tournament: Step = async (context) => {
  const { spec, tournament: { arms } = { arms: [] } } = context.run;
  const arm = spec.arms?.[arms.length];
  if (!arm) return decide(context, arms);
  return { to: "IMPLEMENTATION", changes: { tournament: { arms: [...arms, await play(context, arm, arms)] } } };
};
