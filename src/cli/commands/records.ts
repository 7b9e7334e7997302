// Commands that only read a run's records.
import type { Command } from "commander";
import type { Trace } from "../../app/runs/trace.js";
import { UserError } from "../../core/errors.js";
import type { Spent } from "../../core/run.js";
import { plural } from "../../core/text.js";
import { givenFile } from "../follow.js";
import { GROUPS } from "../groups.js";
import { RUN_ARGUMENT } from "../options.js";
import { shortId } from "../render/run.js";
import { renderTournament } from "../render/tournament.js";
import { inSession, type Session } from "../session.js";
import { inert, paint, printJson, table } from "../terminal.js";

const handoffs = () => import("../../app/tasks/handoff.js");

function renderTrace({ steps, calls, inherited, total, max_seconds, max_cost_usd }: Trace): string {
  const row = (name: string, attempt: number | null, { seconds, input_tokens, output_tokens, cost_usd }: Spent) => [
    name,
    String(attempt ?? ""),
    seconds.toFixed(1),
    String(input_tokens || ""),
    String(output_tokens || ""),
    cost_usd > 0 ? `$${cost_usd.toFixed(4)}` : "",
  ];
  const unanswered = calls.filter(({ answered }) => !answered).length;
  const facts = [
    `${plural(calls.length, "call")}${unanswered > 0 ? `, ${unanswered} without an answer` : ""}`,
    max_cost_usd === null ? "unmetered" : `at most $${max_cost_usd}`,
    ...(max_seconds === null ? [] : [`at most ${max_seconds} seconds`]),
  ];
  const rows = [
    ["STEP", "ATTEMPT", "SECONDS", "TOKENS IN", "TOKENS OUT", "COST"],
    ...(inherited ? [row("handed off", null, inherited)] : []),
    ...steps.map((step) => row(step.state, step.attempt, step)),
    row("total", null, total),
  ];
  return `${table(rows)}\n${paint("dim", facts.join(" · "))}`;
}

async function writeHandoff({ app, show }: Session, id: string, to: string, output?: string): Promise<void> {
  const handoff = await (await handoffs()).handOff(app, id, to);
  if (output === undefined) return printJson(handoff);
  await (await import("../../app/jobs/job-file.js")).writeNewFile(output, `${JSON.stringify(handoff, null, 2)}\n`);
  const next = paint("cyan", inert(`repopilot do --from-handoff ${output}`));
  await show(handoff, () => `Wrote ${inert(output)}\nNext: ${next}, with the grants that ${inert(to)} needs`);
}

async function checkHandoffFile({ app, show }: Session, file: string): Promise<void> {
  const handoff = await (await handoffs()).verifyHandoff(app, await givenFile(file));
  const { run_id, facts, patch } = handoff;
  const carried = patch?.carries_over ? "its patch carries over" : "no patch carries over";
  await show(
    { valid: true, capsule: handoff },
    () => `The handoff file matches run ${shortId(run_id)}: ${plural(facts.length, "fact")}, and ${carried}.`,
  );
}

export function addRecordCommands(program: Command): void {
  program
    .command("trace")
    .helpGroup(GROUPS.runs)
    .description("show time, tokens and cost by step")
    .argument(...RUN_ARGUMENT)
    .action((id: string, _, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const trace = await (await import("../../app/runs/trace.js")).traceRun(app, id);
        await show(trace, () => renderTrace(trace));
      }),
    );

  program
    .command("compare")
    .helpGroup(GROUPS.runs)
    .description("show a tournament's arms, and the rule that chose among them")
    .argument(...RUN_ARGUMENT)
    .action((id: string, _, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const { run_id, tournament } = await (await import("../../app/runs/runs.js")).getRun(app, id);
        if (tournament) return show({ run_id, ...tournament }, () => renderTournament(tournament));
        const hint = "Start one with `repopilot do --tournament a,b`, or with --candidate twice.";
        throw new UserError("no-tournament", `Run ${run_id} is not a tournament.`, hint);
      }),
    );

  program
    .command("handoff")
    .helpGroup(GROUPS.runs)
    .description("write down what a run has shown, for another agent to go on from")
    .argument(...RUN_ARGUMENT)
    .option("--to <agent>", "who is to go on")
    .option("--output <file>", "write the handoff there (default: stdout)")
    .option("--verify <file>", "check a handoff file against the store")
    .action(
      (id: string, { to, output, verify }: Partial<Record<"to" | "output" | "verify", string>>, command: Command) =>
        inSession(command, (session) => {
          if (to && verify === undefined) return writeHandoff(session, id, to, output);
          if (verify && to === undefined) return checkHandoffFile(session, verify);
          throw new UserError("bad-usage", "handoff takes --to AGENT or --verify FILE.", "Give one of them.");
        }),
    );
}
