import type { RunView } from "../app/runs/views.js";
import { markdownReport } from "../reports/markdown.js";
import { sarifReport } from "../reports/sarif.js";
import { renderRun } from "./render/run.js";
import type { Session } from "./session.js";

export const FORMATS = ["text", "json", "markdown", "sarif"] as const;
export type Format = (typeof FORMATS)[number];

/** Prints the verdict on a run's last attempt. */
export function showVerdict({ show }: Session, run: RunView, format: Format = "text"): Promise<void> {
  const attempt = run.attempts.at(-1);
  const json = (value: unknown) => JSON.stringify(value, null, 2);
  return show(attempt, () => {
    if (!attempt || format === "text") return renderRun(run);
    return format === "markdown"
      ? markdownReport(attempt).trimEnd()
      : json(format === "sarif" ? sarifReport(attempt) : attempt);
  });
}
