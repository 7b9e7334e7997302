import type { RunView } from "../../app/views.js";
import { firstLine, listed } from "../../core/text.js";
import { indent, inert, paint, table } from "../terminal.js";
import { renderAttempt } from "./attempt.js";

export const shortId = (id: string): string => id.slice(0, 8);

function nextCommands(run: RunView): string[] {
  const on = (...commands: string[]) => commands.map((command) => `repopilot ${command} ${shortId(run.run_id)}`);
  if (run.state === "AWAITING_APPROVAL") return on("diff", "approve", "reject");
  if (run.status === "paused")
    return run.attempts.at(-1)?.verdict === "NEEDS_REVIEW" ? on("diff", "approve", "reject") : on("resume");
  if (run.status === "passed") return run.kind === "do" || run.task.endsWith("patch") ? on("apply") : on("why");
  if (run.status === "applied") return on("undo");
  if (run.status === "failed") return on(run.attempts.length > 0 ? "why" : "events");
  return run.status === "running" ? on("resume") : [];
}

function renderPlan({ plan }: RunView): string {
  const files = plan?.files.map(({ path, reasons }) => [inert(path), paint("dim", inert(reasons.join("; ")))]) ?? [];
  return [
    `${paint("bold", "Plan")}  No provider was called, and nothing was run.`,
    indent(files.length > 0 ? table(files) : "No file matches the task."),
    ...(plan?.unknowns ?? []).map((unknown) => paint("dim", `Unknown: ${inert(unknown)}`)),
  ].join("\n");
}

/** What the run's state adds to its last verdict. */
function headline(run: RunView): string {
  const last = run.attempts.at(-1);
  const files = inert(listed(last?.changed_files ?? []));
  if (run.state === "PLANNED") return renderPlan(run);
  if (run.state === "AWAITING_APPROVAL")
    return `${paint(["yellow", "bold"], "Waiting for approval")}  A patch to ${files}. It has not been run.`;
  if (run.state === "APPLIED") return `${paint(["green", "bold"], "Applied")}  ${files}`;
  if (run.state === "UNDONE")
    return `${paint("bold", "Undone")}  ${files}${run.stop_reason ? `\n${inert(run.stop_reason)}` : ""}`;
  if (!run.stop_reason || run.stop_reason === last?.reasons[0]?.message) return "";
  const hint = run.stop_hint ? `\n${indent(paint("dim", inert(run.stop_hint)))}` : "";
  return `${paint([run.status === "failed" ? "red" : "yellow", "bold"], run.state)}  ${inert(run.stop_reason)}${hint}`;
}

export function renderRun(run: RunView): string {
  const last = run.attempts.at(-1);
  const earlier = run.attempts.slice(0, -1).map(({ number, verdict, reasons }) => {
    return paint("dim", inert(`Attempt ${number}: ${verdict ?? "not run"}. ${firstLine(reasons[0]?.message ?? "")}`));
  });
  const facts = [`run ${shortId(run.run_id)}`, run.status, ...(run.score === null ? [] : [`score ${run.score}`])];
  const next = nextCommands(run);
  return [
    headline(run),
    last && run.state !== "APPLIED" && run.state !== "UNDONE" ? renderAttempt(last) : "",
    ...earlier,
    paint("dim", facts.join(" · ")),
    last?.verdict === "NEEDS_REVIEW" && !last.accepted_at ? paint("dim", `patch ${last.patch_sha256}`) : "",
    next.length > 0 ? `Next: ${next.map((command) => paint("cyan", command)).join("  ")}` : "",
  ]
    .filter(Boolean)
    .join("\n");
}

export function renderRunList(runs: readonly RunView[]): string {
  if (runs.length === 0) return "There are no runs yet. Start one with `repopilot verify` or `repopilot do`.";
  const rows = runs.map((run) => [
    shortId(run.run_id),
    run.created_at.slice(0, 16).replace("T", " "),
    run.status,
    run.attempts.at(-1)?.verdict ?? "",
    inert(firstLine(run.task, 60)),
  ]);
  return table([["RUN", "STARTED (UTC)", "STATUS", "VERDICT", "TASK"], ...rows]);
}
