// What one run passes to the next: facts with their evidence, and its patch's hash. A pure function of its records.
import type { Attempt } from "../core/run.js";
import { hasReason } from "../core/status.js";
import { listed } from "../core/text.js";
import type { StoredRun } from "../store/runs.js";
import { objectionsTo } from "./agent-input.js";
import { recordedSpent } from "./spending.js";

export const HANDOFF_SCHEMA = "repopilot.handoff/1";
const MAX_TESTS_NAMED = 20;

export type Handoff = ReturnType<typeof handoffOf>;

/** A patch that needs review or that failed hidden tests is not built on, whatever it fixes. */
function carriesOver(attempt: Attempt): boolean {
  const { verdict, tests } = attempt;
  const isTrusted = verdict !== "NEEDS_REVIEW" && verdict !== "INCONCLUSIVE" && !hasReason(attempt, "hidden-tests");
  return isTrusted && tests !== undefined && tests.fixed.length > 0 && tests.broken.length === 0;
}

function factsOf(attempt: Attempt) {
  const { number, changed_files, tests, patch_sha256, evidence_sha256 = null } = attempt;
  const about = (verb: string, ids: readonly string[] = []) =>
    ids.length > 0 ? [`${verb} ${listed(ids, MAX_TESTS_NAMED)}.`] : [];
  const claims = [
    ...about("changed", changed_files),
    ...about("fixed", tests?.fixed),
    ...about("broke", tests?.broken),
    ...about("left failing", tests?.pre_existing),
    ...objectionsTo(attempt).map((objection) => `was turned down: ${objection}`),
  ];
  return claims.map((claim) => ({ text: `Attempt ${number} ${claim}`, patch_sha256, evidence_sha256 }));
}

/** `eventHash` is that of the run's last event, which vouches for all that came before. */
export function handoffOf({ run, attempts }: StoredRun, eventHash: string, to: string) {
  const { task, repository, base, grants, proof } = run.spec;
  const patch = attempts.findLast(carriesOver) ?? attempts.at(-1);
  return {
    schema: HANDOFF_SCHEMA,
    run_id: run.id,
    event_hash: eventHash,
    to,
    task,
    repository,
    base,
    allowed_paths: grants.write,
    expect_fix: proof.expect_fix,
    spent: recordedSpent(run),
    stopped: { state: run.state, failure_class: run.failure_class ?? null },
    facts: attempts.flatMap(factsOf),
    patch: patch ? { attempt: patch.number, sha256: patch.patch_sha256, carries_over: carriesOver(patch) } : null,
  };
}
