import { UserError } from "../../core/errors.js";
import type { Evidence } from "../../core/evidence.js";
import { wholeSuite } from "../../core/evidence.js";
import type { Run } from "../../core/run.js";
import type { App } from "../app.js";
import { currentTrees, openTrees } from "./workspace.js";

/** `UNKNOWN` when no test has run, or the checkout is not on this machine. */
export type Freshness = "FRESH" | "STALE" | "UNKNOWN";

/** Evidence is fresh while the checkout's files are those of the base, or of the base with the patch. */
export async function freshnessOf(app: App, { spec }: Run, evidence: Evidence | undefined): Promise<Freshness> {
  if (!evidence) return "UNKNOWN";
  if (spec.subject?.is_committed) return "FRESH";
  try {
    await using trees = await openTrees(app, spec.repository);
    const { working } = await currentTrees(trees);
    return [evidence.suites.baseline.tree, wholeSuite(evidence.suites).tree].includes(working) ? "FRESH" : "STALE";
  } catch (error) {
    if (error instanceof UserError) return "UNKNOWN";
    throw error;
  }
}
