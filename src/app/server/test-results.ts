// An attempt's evidence, arranged for a reader.
import { UserError } from "../../core/errors.js";
import { type Evidence, type Outcome, type Suite, wholeSuite } from "../../core/evidence.js";
import type { TestSummary } from "../../core/proof.js";
import { CHANGES } from "../../core/review.js";
import type { Attempt } from "../../core/run.js";
import { isAccepted } from "../../core/status.js";
import { decode } from "../../core/text.js";
import { lookupIn, type TestName } from "../../proof/outcomes.js";
import type { App } from "../app.js";
import { attemptOf, findRun } from "../runs/runs.js";
import { attemptView } from "../runs/views.js";

const JUDGED = ["broken", "fixed", "flaky", "pre_existing"] as const;

export interface TestRow extends TestName {
  change: (typeof CHANGES)[number];
  base: Outcome | "missing";
  patch: Outcome | "missing";
  base_message?: string;
  patch_message?: string;
}

/** A test that the patch brings or changes is shown on the base as it did in the control suite. */
function testRows({ suites }: Evidence, summary: Partial<TestSummary>): TestRow[] {
  const { baseline, frozen, proposed = frozen, control } = suites;
  const judged = new Map(JUDGED.flatMap((change) => (summary[change] ?? []).map((id) => [id, change] as const)));
  const named = new Map<string, TestName>([...baseline.tests, ...proposed.tests].map((test) => [test.id, test]));
  // A file that cannot be loaded, and has no known test, is judged as one test.
  for (const id of judged.keys()) if (!named.has(id)) named.set(id, { id, file: id });
  const [onBase, onFrozen, onPatch] = [lookupIn(baseline), lookupIn(frozen), lookupIn(proposed)];
  const inControl = control && lookupIn(control);
  const rows = [...named.values()].map(({ id, file }): TestRow => {
    const [first, old, patch] = [onBase({ id, file }), onFrozen({ id, file }), onPatch({ id, file })];
    const isShownByControl = judged.get(id) === "fixed" && first.outcome !== "failed";
    const base = (isShownByControl && inControl?.({ id, file })) || first;
    const isRewritten = first.outcome === "passed" && old.outcome === "failed" && patch.outcome !== "failed";
    const unjudged = isRewritten ? "rewritten" : base.outcome === patch.outcome ? "none" : "changed";
    return {
      id,
      file,
      change: judged.get(id) ?? unjudged,
      base: base.outcome,
      patch: patch.outcome,
      base_message: base.message,
      patch_message: isRewritten ? old.message : patch.message,
    };
  });
  return rows.sort((a, b) => CHANGES.indexOf(a.change) - CHANGES.indexOf(b.change));
}

async function evidenceOf({ store }: App, { evidence_sha256 }: Attempt): Promise<Evidence | undefined> {
  return evidence_sha256 ? store.blobs.getJson(evidence_sha256) : undefined;
}

/** Hidden tests are left out: an agent may have been given the token. */
function logsOf(evidence: Evidence | undefined) {
  return Object.entries<Suite>({ ...evidence?.suites }).map(([name, { command, exit_code, duration_ms, log }]) => {
    return { name, command, exit_code, duration_ms, log };
  });
}

export async function getTests(app: App, name: string, number?: number) {
  const stored = await findRun(app, name);
  const attempt = attemptOf(stored, number);
  const evidence = await evidenceOf(app, attempt);
  const tests = evidence ? testRows(evidence, attempt.tests ?? {}) : [];
  return { run_id: stored.run.id, attempt: attempt.number, tests };
}

export async function getLogs(app: App, name: string, number?: number) {
  const stored = await findRun(app, name);
  const attempt = attemptOf(stored, number);
  const evidence = await evidenceOf(app, attempt);
  return { run_id: stored.run.id, attempt: attempt.number, suites: logsOf(evidence), checks: evidence?.checks ?? [] };
}

/** Arms count from 1. */
export async function getArmDiff(app: App, name: string, arm: number): Promise<Buffer> {
  const { run } = await findRun(app, name);
  const draft = run.tournament?.arms[arm - 1]?.draft;
  if (draft) return app.store.blobs.get(draft.patch_sha256);
  throw new UserError("no-attempt", `Run ${run.id} has no patch from arm ${arm}.`, "`tournament.arms` lists them.");
}

function statusOfAttempt(attempt: Attempt) {
  if (isAccepted(attempt)) return "passed" as const;
  if (attempt.verdict === undefined) return "not_run" as const;
  return attempt.verdict === "NEEDS_REVIEW" ? ("needs_review" as const) : ("failed" as const);
}

/** Every attempt with its patch and its logs. */
export async function getAttempts(app: App, name: string) {
  const { run, attempts } = await findRun(app, name);
  const whole = async (attempt: Attempt) => {
    const evidence = await evidenceOf(app, attempt);
    return {
      ...attemptView(run, attempt),
      status: statusOfAttempt(attempt),
      test_exit_code: evidence ? wholeSuite(evidence.suites).exit_code : null,
      diff: decode(await app.store.blobs.get(attempt.patch_sha256)),
      suites: logsOf(evidence),
    };
  };
  return { run_id: run.id, attempts: await Promise.all(attempts.map(whole)) };
}
