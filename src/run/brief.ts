import type { Brief } from "../agents/agent.js";
import type { Evidence, Suite } from "../core/evidence.js";
import type { Attempt } from "../core/run.js";
import { clip, decode } from "../core/text.js";
import { gapIn } from "../proof/gaps.js";
import { runBaseline } from "../proof/prove.js";
import type { Store } from "../store/store.js";
import type { StepContext } from "./step.js";

const MAX_FAILURES_SHOWN = 10;
const MAX_DIFF_CHARACTERS = 60_000;

/** `first` are the IDs that matter most. */
function failuresIn(suite: Suite, first: ReadonlySet<string> = new Set()): string {
  const failed = suite.tests
    .filter(({ outcome }) => outcome === "failed")
    .sort((a, b) => Number(first.has(b.id)) - Number(first.has(a.id)));
  const failures = [...suite.load_errors.map(({ file, message }) => ({ id: file, message })), ...failed];
  const shown = failures.slice(0, MAX_FAILURES_SHOWN).map(({ id, message = "" }) => `${id}\n${clip(message, 2000)}`);
  return [...shown, ...(gapIn(suite, "") ? [clip(suite.log, 4000)] : [])].join("\n\n");
}

async function describeAttempt(store: Store, attempt: Attempt): Promise<Brief["previous"]> {
  const suites = attempt.evidence_sha256
    ? (await store.blobs.getJson<Evidence>(attempt.evidence_sha256)).suites
    : undefined;
  return {
    diff: clip(decode(await store.blobs.get(attempt.patch_sha256)), MAX_DIFF_CHARACTERS),
    analysis: attempt.analysis,
    objections: [
      ...(attempt.reasons ?? []).map(({ message }) => message),
      ...(attempt.note ? [`A person asks: ${attempt.note}`] : []),
    ],
    test_output: suites ? failuresIn(suites.proposed ?? suites.frozen, new Set(attempt.tests?.broken)) : "",
  };
}

export async function briefFor({ run, attempts, workspace }: StepContext): Promise<Brief> {
  const { task, grants, proof, retrieval_limit } = run.spec;
  const last = attempts.at(-1);
  return {
    task,
    plan: run.plan,
    allowed_paths: grants.write,
    expect_fix: proof.expect_fix,
    retrieval_limit,
    baseline_failures: grants.run ? failuresIn(await runBaseline(await workspace.lab(), workspace.base)) : undefined,
    previous: last && (await describeAttempt(workspace.store, last)),
  };
}
