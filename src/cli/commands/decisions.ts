import type { Command } from "commander";
import type { Resumption } from "../../run/decisions.js";
import { follow, givenFile, showRun } from "../follow.js";
import { GROUPS } from "../groups.js";
import { RUN_ARGUMENT } from "../options.js";
import { inSession, type Session } from "../session.js";
import { addListAndStatus } from "./runs.js";

const decisions = () => import("../../app/runs/decisions.js");

export const JOB_ARGUMENT = ["[job]", "its job file, to check that it has not changed"] as const;
const PATCH_OPTION = ["--patch-sha256 <hash>", "only if the patch is still this one"] as const;

export interface RepeatedFlags {
  fake?: boolean;
  run?: boolean;
  replay?: string;
}

interface DecisionFlags {
  patchSha256?: string;
  note: string;
}

/** Returns the run's whole ID. */
export async function checkRepeatedArguments(
  { app }: Session,
  id: string,
  job: string | undefined,
  flags: RepeatedFlags,
) {
  const [jobFile, replay] = await Promise.all([job, flags.replay].map((path) => (path ? givenFile(path) : undefined)));
  return (await import("../../app/runs/repeated-arguments.js")).checkRepeatedArguments(app, id, {
    ...flags,
    job: jobFile,
    replay,
  });
}

/** A command that records a decision, and shows the run as that leaves it. */
function addStop(parent: Command, name: "cancel" | "pause" | "archive", description: string): void {
  parent
    .command(name)
    .helpGroup(GROUPS.runs)
    .description(description)
    .argument(...RUN_ARGUMENT)
    .action((id: string, _, command: Command) =>
      inSession(command, async (session) => showRun(session, await (await decisions())[`${name}Run`](session.app, id))),
    );
}

function addCancelAndResume(parent: Command): void {
  parent
    .command("resume")
    .helpGroup(GROUPS.runs)
    .description("go on with a run that was paused or cut off")
    .argument(...RUN_ARGUMENT)
    .argument(...JOB_ARGUMENT)
    .option("--note <text>", "what the agents should know")
    .option("--now", "end a quota pause before it is due")
    .option("--fake", "only if the run is a fake one")
    .option("--run", "only if the run was started with --run")
    .option("--replay <file>", "only if the run was started with this proposal")
    .action((id: string, job: string | undefined, flags: RepeatedFlags & Resumption, command: Command) =>
      inSession(command, async (session) => {
        const run_id = await checkRepeatedArguments(session, id, job, flags);
        await (await decisions()).resumeRun(session.app, run_id, flags);
        await follow(session, run_id);
      }),
    );

  addStop(parent, "cancel", "end a run, and stop its work");
}

export function addDecisionCommands(program: Command): void {
  const decide =
    (useCase: "approveRun" | "rejectRun" | "requestRunChanges") =>
    (id: string, { patchSha256, note }: DecisionFlags, command: Command) =>
      inSession(command, async (session) => {
        const run = await (await decisions())[useCase](session.app, id, { patch_sha256: patchSha256, note });
        await (useCase === "rejectRun" ? showRun(session, run) : follow(session, run.run_id));
      });

  program
    .command("approve")
    .helpGroup(GROUPS.everyday)
    .description("pass the gate that waits for a person, and go on")
    .argument(...RUN_ARGUMENT)
    .option(...PATCH_OPTION)
    .option("--note <text>", "what the agents should know")
    .action(decide("approveRun"));

  program
    .command("reject")
    .helpGroup(GROUPS.everyday)
    .description("turn down a patch that waits for a person")
    .argument(...RUN_ARGUMENT)
    .option(...PATCH_OPTION)
    .option("--note <text>", "why")
    .action(decide("rejectRun"));

  program
    .command("revise")
    .helpGroup(GROUPS.runs)
    .description("send a patch back to its agent, and go on")
    .argument(...RUN_ARGUMENT)
    .option(...PATCH_OPTION)
    .requiredOption("--note <text>", "what should change")
    .action(decide("requestRunChanges"));

  addStop(program, "pause", "stop a run's work until it is resumed");
  addCancelAndResume(program);
  addStop(program, "archive", "take a finished run out of the list");

  const mission = program
    .command("mission", { hidden: true })
    .description("other names for list, status, cancel and resume");
  addListAndStatus(mission);
  addCancelAndResume(mission);
}
