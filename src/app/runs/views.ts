// The JSON that every face gives for runs and attempts. Fields may be added; none may change its meaning or go.
import { worstFirst } from "../../core/proof.js";
import { type Attempt, NOTHING_SPENT, type Run, type Tournament } from "../../core/run.js";
import { exitCodeOf, runScore, scoreOf, statusOf } from "../../core/status.js";
import type { StoredRun } from "../../store/runs.js";

export type AttemptView = ReturnType<typeof attemptView>;
export type RunView = ReturnType<typeof runView>;

export function attemptView(run: Run, attempt: Attempt) {
  const { verdict = null, assurance = null, reasons = [], warnings = [], tests = null, ...rest } = attempt;
  const { subject } = run.spec;
  return {
    schema_version: 1,
    run_id: run.id,
    base_commit: run.spec.base.commit,
    verdict,
    assurance,
    reasons,
    warnings: [...warnings, ...(subject?.warnings ?? [])],
    ...(subject && { judged: `${subject.patch} against ${subject.base}` }),
    tests,
    score: scoreOf(attempt),
    ...rest,
    // Attempts that are not judged lack these, as do those of earlier releases.
    not_run: attempt.not_run ?? [],
    edited_tests: worstFirst(attempt.edited_tests ?? []),
  };
}

function tournamentView({ arms, winner, decided_by }: Tournament) {
  return {
    winner: winner ?? null,
    decided_by: decided_by ?? null,
    arms: arms.map(
      ({ name, draft, failure = null, same_as = null, size = null, cross_failures = null, differences }) => ({
        name,
        verdict: draft?.verdict ?? null,
        reasons: draft?.reasons ?? [],
        tests: draft?.tests ?? null,
        patch_sha256: draft?.patch_sha256 ?? null,
        changed_files: draft?.changed_files ?? [],
        failure,
        same_as,
        size,
        cross_failures,
        differences,
      }),
    ),
  };
}

export function runView({ run, attempts }: StoredRun) {
  const { spec } = run;
  return {
    run_id: run.id,
    kind: spec.kind,
    state: run.state,
    status: statusOf(run.state),
    score: runScore(run, attempts),
    exit_code: exitCodeOf(run, attempts.at(-1)),
    task: spec.task,
    repository: spec.repository,
    base_commit: spec.base.commit,
    agent: spec.implementer?.name ?? null,
    grants: spec.grants,
    plan: run.plan ?? null,
    resume_state: run.resume_state ?? null,
    wake_at: run.wake_at ?? null,
    stop_reason: run.stop_reason ?? null,
    stop_hint: run.stop_hint ?? null,
    failure_class: run.failure_class ?? null,
    created_at: run.created_at,
    updated_at: run.updated_at,
    approved_at: run.approved_at ?? null,
    archived_at: run.archived_at ?? null,
    job: spec.job?.name ?? null,
    fake: spec.fake ?? false,
    auditor: spec.auditor?.name ?? null,
    reviewer: spec.reviewer?.name ?? null,
    cancel_requested: run.state === "CANCELLED",
    correction_rounds: Math.max(0, attempts.length - 1),
    retries: run.retries ?? {},
    notes: run.notes ?? [],
    refused_hosts: run.refused_hosts ?? [],
    warnings: run.warnings ?? [],
    spent: run.spent ?? spec.inherited?.spent ?? NOTHING_SPENT,
    handed_off_from: spec.inherited?.run_id ?? null,
    reproduction: run.reproduction?.tests ?? null,
    tournament: spec.arms ? tournamentView(run.tournament ?? { arms: [] }) : null,
    attempts: attempts.map((attempt) => attemptView(run, attempt)),
  };
}
