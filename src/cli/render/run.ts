import type { AttemptView, RunView } from "../../app/runs/views.js";
import { needsSettling } from "../../core/status.js";
import { firstLine, listed } from "../../core/text.js";
import { indent, inert, paint, table } from "../terminal.js";
import { renderAttempt } from "./attempt.js";
import { renderTournament } from "./tournament.js";

export const shortId = (id: string): string => id.slice(0, 8);

const statusShown = ({ status, fake }: RunView) => (fake ? `${status} (fake)` : status);

function commandsWhilePaused({ state, failure_class, resume_state, attempts }: RunView): string[] {
  const last = attempts.at(-1);
  if (state === "PAUSED_QUOTA") return ["watch", "resume --now"];
  const isAsked = failure_class === "SCIENTIFIC_DECISION_REQUIRED" && ["AUDIT", "REVIEW"].includes(resume_state ?? "");
  return last && (isAsked || needsSettling(last)) ? ["diff", "approve", "reject"] : ["resume"];
}

function nextCommands(run: RunView): string[] {
  if (run.state === "AWAITING_APPROVAL") return ["diff", "approve", "reject"];
  if (run.status === "paused") return commandsWhilePaused(run);
  if (run.status === "running") return ["watch"];
  if (run.fake) return ["events"];
  if (run.status === "passed")
    return run.kind === "do" || (run.attempts.at(-1)?.judged ?? run.task).includes("a patch") ? ["apply"] : ["why"];
  if (run.status === "applied") return ["undo"];
  return run.status === "failed" ? [run.attempts.length > 0 ? "why" : "events"] : [];
}

function renderOpinions({ audit, review }: AttemptView): string[] {
  return Object.entries({ Audit: audit, Review: review }).flatMap(([stage, opinion]) => {
    if (!opinion) return [];
    const { agent, decision, summary, findings, settled_at } = opinion;
    const shown = paint(decision === "APPROVE" ? "green" : "yellow", `${decision}${settled_at ? ", settled" : ""}`);
    const lines = findings.map((finding) => indent(`- ${inert(finding)}`));
    return [`${stage} by ${inert(agent)}: ${shown}. ${inert(summary)}`, ...lines];
  });
}

function renderEarlier({ number, verdict, reasons, audit, review, note }: AttemptView): string {
  const critic = [review, audit].find((opinion) => opinion?.decision === "REQUEST_CHANGES");
  const asked = note ?? critic?.findings[0] ?? critic?.summary;
  const why = asked === undefined ? (reasons[0]?.message ?? "") : `Sent back: ${asked}`;
  return paint("dim", inert(`Attempt ${number}: ${verdict ?? "not run"}. ${firstLine(why)}`));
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
  if (run.status === "running" || (run.job && !run.stop_reason)) return paint("bold", run.state);
  if (!run.stop_reason || run.stop_reason === last?.reasons[0]?.message) return "";
  const state = paint([run.status === "failed" ? "red" : "yellow", "bold"], run.state);
  const more = [run.stop_hint, run.wake_at && `It is due to go on at ${run.wake_at}.`, run.failure_class];
  const lines = more.flatMap((line) => (line ? [indent(paint("dim", inert(line)))] : []));
  return [`${state}  ${inert(run.stop_reason)}`, ...lines].join("\n");
}

function renderAgentWarnings({ refused_hosts, warnings }: RunView): string[] {
  const refusal = {
    message: `An agent was kept from ${listed(refused_hosts, 10)}.`,
    hint: "--allow-host lets it through.",
  };
  return [...(refused_hosts.length > 0 ? [refusal] : []), ...warnings].map(
    ({ message, hint }) => `${paint("yellow", "Warning")}  ${inert(message)} ${paint("dim", inert(hint))}`,
  );
}

export function renderRun(run: RunView): string {
  const last = run.attempts.at(-1);
  const isAboutPatch = last && run.state !== "APPLIED" && run.state !== "UNDONE";
  const facts = [
    `run ${shortId(run.run_id)}`,
    run.job && `job ${inert(run.job)}`,
    statusShown(run),
    run.score !== null && `score ${run.score}`,
    run.spent.cost_usd > 0 && `$${run.spent.cost_usd.toFixed(4)}`,
  ].filter(Boolean);
  const next = nextCommands(run).map((command) => `repopilot ${command} ${shortId(run.run_id)}`);
  return [
    run.fake
      ? `${paint(["yellow", "bold"], "Fake run")}  No agent was called and no test ran, so nothing is proven.`
      : "",
    run.tournament && isAboutPatch ? renderTournament(run.tournament) : "",
    headline(run),
    ...(isAboutPatch ? [renderAttempt(last), ...renderOpinions(last)] : []),
    ...run.attempts.slice(0, -1).map(renderEarlier),
    ...renderAgentWarnings(run),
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
    statusShown(run),
    run.attempts.at(-1)?.verdict ?? "",
    inert(firstLine(run.task, 60)),
  ]);
  return table([["RUN", "STARTED (UTC)", "STATUS", "VERDICT", "TASK"], ...rows]);
}
