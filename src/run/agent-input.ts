// What agents are told. Nothing of the hidden tests is in it, nor why a patch needs a person's review.

import type { Assignment, PatchRequest } from "../agents/agent.js";
import { type Evidence, type Suite, wholeSuite } from "../core/evidence.js";
import type { Attempt, Draft } from "../core/run.js";
import { clip, decode } from "../core/text.js";
import { gapIn } from "../proof/gaps.js";
import { runBaseline } from "../proof/prove.js";
import { INSIDE } from "../sandbox/sandbox.js";
import { patchedTree, type StepContext, type Workspace } from "./step.js";

const MAX_FAILURES_SHOWN = 10;
const MAX_DIFF_CHARACTERS = 60_000;

/** With paths as the repository has them, and without the frames of Node itself. */
function tidied(message: string): string {
  return message.replace(/\n\s+at .*\bnode:.*/g, "").replace(new RegExp(`(file://)?${INSIDE.source}/`, "g"), "");
}

/** `first` are the IDs that matter most. */
export function failuresIn(suite: Suite, first: ReadonlySet<string> = new Set()): string {
  const failed = suite.tests
    .filter(({ outcome }) => outcome === "failed")
    .sort((a, b) => Number(first.has(b.id)) - Number(first.has(a.id)));
  const failures = [...suite.load_errors.map(({ file, message }) => ({ id: file, message })), ...failed];
  const shown = failures
    .slice(0, MAX_FAILURES_SHOWN)
    .map(({ id, message = "" }) => `${id}\n${clip(tidied(message), 2000)}`);
  return [...shown, ...(gapIn(suite, "") ? [clip(suite.log, 4000)] : [])].join("\n\n");
}

/** Why a patch was turned down. An agent that knew what gave its patch away would learn to hide it. */
export function objectionsTo({ verdict, reasons = [], audit, review, note }: Draft): string[] {
  const told = verdict === "NEEDS_REVIEW" ? [] : reasons.filter(({ code }) => code !== "hidden-tests");
  const findings = Object.entries({ audit, review }).flatMap(([stage, opinion]) => {
    if (!opinion || opinion.decision === "APPROVE") return [];
    return opinion.findings.length > 0 ? opinion.findings : [`The ${stage} says: ${opinion.summary}`];
  });
  return [...told.map(({ message }) => message), ...findings, ...(note ? [`A person asks: ${note}`] : [])];
}

async function describePatch(
  workspace: Workspace,
  draft: Draft,
  objections: string[],
): Promise<PatchRequest["previous"]> {
  const { blobs } = workspace.store;
  const { patch_sha256, changed_files, analysis, evidence_sha256 } = draft;
  const suites = evidence_sha256 ? (await blobs.getJson<Evidence>(evidence_sha256)).suites : undefined;
  return {
    diff: clip(decode(await blobs.get(patch_sha256)), MAX_DIFF_CHARACTERS),
    tree: draft.verdict === "REFUSED" ? undefined : await patchedTree(workspace, draft),
    patch_sha256,
    changed_files,
    analysis,
    objections,
    test_output: suites ? failuresIn(wholeSuite(suites), new Set(draft.tests?.broken)) : "",
  };
}

export async function assignmentFor({ run, workspace }: StepContext): Promise<Assignment> {
  const { task, grants, job } = run.spec;
  const events = (await workspace.store.runs.events(run.id)).map(({ seq, at, type, data }) => {
    const { from, to, attempt, verdict, failure_class } = data;
    return { seq, at, type, data: { from, to, attempt, verdict, failure_class } };
  });
  return {
    task,
    allowed_paths: grants.write,
    invariants: job?.invariants,
    note: run.notes?.join("\n"),
    run: { run_id: run.id, state: run.state, gates: job?.gates ?? {}, events },
  };
}

/** The facts of a hand-off go with the task, and its patch, if that carries over, is the one to build on. */
async function startingPoint(
  { run: { spec }, workspace }: StepContext,
  last?: Attempt,
): Promise<Partial<PatchRequest>> {
  const { facts = [], patch } = spec.inherited ?? {};
  const known = facts.length > 0 ? ["", "Known from an earlier run:", ...facts.map((fact) => `- ${fact}`)] : [];
  const previous = last
    ? await describePatch(workspace, last, objectionsTo(last))
    : patch && (await describePatch(workspace, patch, ["It is unfinished work from an earlier run. Complete it."]));
  return { task: [spec.task, ...known].join("\n"), previous };
}

export async function patchRequestFor(context: StepContext): Promise<PatchRequest> {
  const { run, attempts, workspace } = context;
  const { grants, proof, retrieval_limit } = run.spec;
  return {
    ...(await assignmentFor(context)),
    plan: run.plan,
    expect_fix: proof.expect_fix,
    retrieval_limit,
    baseline_failures: grants.run
      ? failuresIn(await runBaseline(await workspace.proofContext(), workspace.base))
      : undefined,
    ...(await startingPoint(context, attempts.at(-1))),
  };
}
