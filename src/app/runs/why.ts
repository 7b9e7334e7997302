// Explanations from stored records. Nothing here runs a test or calls a provider.
import { parseJson } from "../../core/documents.js";
import { type Evidence, namesTest, type Suite } from "../../core/evidence.js";
import { sha256 } from "../../core/hash.js";
import { explanationsOf, flawIn, overallStanding } from "../../proof/explanations.js";
import { cover, requirementsDocument } from "../../proof/requirements.js";
import type { App } from "../app.js";
import { freshnessOf } from "./freshness.js";
import { findRun } from "./runs.js";
import { runView } from "./views.js";

export type Explanation = Awaited<ReturnType<typeof explainRun>>;
export type TestExplanation = Awaited<ReturnType<typeof explainTests>>;
export type Coverage = Awaited<ReturnType<typeof coverRequirements>>;

const STALE = "The checkout has changed since these tests ran.";

/** Reading a record checks it against its hash, so a changed one is an error. */
async function recall(app: App, name: string) {
  const stored = await findRun(app, name);
  const attempt = stored.attempts.findLast(({ verdict }) => verdict) ?? stored.attempts.at(-1);
  if (attempt) await app.store.blobs.get(attempt.patch_sha256);
  const evidence = attempt?.evidence_sha256
    ? await app.store.blobs.getJson<Evidence>(attempt.evidence_sha256)
    : undefined;
  return {
    stored,
    evidence,
    freshness: await freshnessOf(app, stored.run, evidence),
    about: {
      run_id: stored.run.id,
      attempt: attempt?.number ?? null,
      patch_sha256: attempt?.patch_sha256 ?? null,
      verdict: attempt?.verdict ?? null,
    },
    explanations: evidence && attempt?.tests ? explanationsOf(evidence, attempt.tests) : [],
    flaw: evidence ? flawIn(evidence) : (attempt?.reasons?.[0]?.message ?? "No test has run."),
  };
}

function summarise(name: string, { tests, load_errors, tree, environment, command, exit_code, duration_ms }: Suite) {
  const count = (wanted: string) => tests.filter(({ outcome }) => outcome === wanted).length;
  const counts = { passed: count("passed"), failed: count("failed") + load_errors.length, skipped: count("skipped") };
  return { name, ...counts, tree, environment, command, exit_code, duration_ms };
}

/** The chain from the request to the verdict. */
export async function explainRun(app: App, name: string) {
  const { stored, evidence, freshness } = await recall(app, name);
  const suites = Object.entries({ ...evidence?.suites, hidden: evidence?.hidden });
  return {
    ...runView(stored),
    task_sha256: sha256(stored.run.spec.task),
    last_event_hash: stored.events.at(-1)?.hash ?? "",
    freshness,
    suites: suites.flatMap(([suite, result]) => (result ? [summarise(suite, result)] : [])),
    checks: (evidence?.checks ?? []).map(({ command, exit_code, base_exit_code }) => ({
      command,
      exit_code,
      base_exit_code,
    })),
  };
}

/** Of one test, or of all that did not simply pass. This shows hidden tests, so it is for people only. */
export async function explainTests(app: App, name: string, test?: string) {
  const { about, evidence, freshness, explanations, flaw } = await recall(app, name);
  const chosen = test === undefined ? explanations : explanations.filter(({ id }) => namesTest(test, id));
  const hidden = evidence?.hidden;
  const hiddenFailures = [
    ...(hidden?.load_errors.map(({ file, message }) => ({ id: file, detail: message })) ?? []),
    ...(hidden?.tests
      .filter(({ outcome }) => outcome === "failed")
      .map(({ id, message }) => ({ id, detail: message })) ?? []),
  ];
  const unknown = chosen.length === 0 ? `No test is called ${test}.` : undefined;
  const reason = flaw ?? (freshness === "STALE" ? STALE : unknown);
  const standing =
    test === undefined && hiddenFailures.length > 0 ? "NEW_FAILURE" : overallStanding(chosen, test !== undefined);
  return {
    ...about,
    classification: reason ? "INCONCLUSIVE" : standing,
    reason: reason ?? null,
    freshness,
    tests: chosen.filter(
      ({ classification, base, patch }) =>
        test !== undefined || (classification !== "UNCHANGED_PASS" && (base !== "skipped" || patch !== "skipped")),
    ),
    hidden_failures: hiddenFailures,
  };
}

export async function coverRequirements(app: App, name: string, file: { name: string; bytes: Uint8Array }) {
  const { requirements } = parseJson(requirementsDocument, file.name, file.bytes);
  const { about, freshness, explanations, flaw } = await recall(app, name);
  const observed = flaw ? "INCONCLUSIVE" : freshness === "STALE" ? "STALE" : explanations;
  return {
    ...about,
    ...cover(requirements, observed),
    reason: flaw ?? (freshness === "STALE" ? STALE : null),
    freshness,
  };
}
