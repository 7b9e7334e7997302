import type { RunView } from "../app/runs/views.js";
import { renderRun } from "./render/run.js";
import type { Session } from "./session.js";

export const FORMATS = ["text", "json", "markdown", "sarif"] as const;
export type Format = (typeof FORMATS)[number];

/** Prints the verdict on a run's last attempt. */
export function showVerdict({ show }: Session, run: RunView, format: Format = "text"): Promise<void> {
  const attempt = run.attempts.at(-1);
  const json = (value: unknown) => JSON.stringify(value, null, 2);
  return show(attempt, async () => {
    if (!attempt || format === "text") return renderRun(run);
    if (format === "markdown") return (await import("../reports/markdown.js")).markdownReport(attempt).trimEnd();
    return json(format === "sarif" ? (await import("../reports/sarif.js")).sarifReport(attempt) : attempt);
  });
}
