import type { Evidence, Suite } from "../core/evidence.js";
import { sha256 } from "../core/hash.js";
import type { App } from "./app.js";
import { findRun } from "./runs.js";
import { runView } from "./views.js";

export type Explanation = Awaited<ReturnType<typeof explainRun>>;

function summarise(name: string, { tests, load_errors, tree, environment, command, exit_code, duration_ms }: Suite) {
  const count = (wanted: string) => tests.filter(({ outcome }) => outcome === wanted).length;
  const counts = { passed: count("passed"), failed: count("failed") + load_errors.length, skipped: count("skipped") };
  return { name, ...counts, tree, environment, command, exit_code, duration_ms };
}

/** The chain from the request to the verdict, from stored records alone. */
export async function explainRun(app: App, name: string) {
  const stored = await findRun(app, name);
  const hash = stored.attempts.at(-1)?.evidence_sha256;
  const suites = hash ? (await app.store.blobs.getJson<Evidence>(hash)).suites : {};
  return {
    ...runView(stored),
    task_sha256: sha256(stored.run.spec.task),
    suites: Object.entries<Suite>({ ...suites }).map(([suite, result]) => summarise(suite, result)),
  };
}
