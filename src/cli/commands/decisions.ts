import type { Command } from "commander";
import { follow, showRun } from "../follow.js";
import { GROUPS } from "../groups.js";
import { RUN_ARGUMENT } from "../options.js";
import { inSession } from "../session.js";
import { addListAndStatus } from "./runs.js";

const decisions = () => import("../../app/decisions.js");

function addCancelAndResume(parent: Command): void {
  parent
    .command("resume")
    .helpGroup(GROUPS.runs)
    .description("go on with a run that was paused or cut off")
    .argument(...RUN_ARGUMENT)
    .action((id: string, _, command: Command) =>
      inSession(command, async (session) =>
        follow(session, (await (await decisions()).resumeRun(session.app, id)).run_id),
      ),
    );

  parent
    .command("cancel")
    .helpGroup(GROUPS.runs)
    .description("end a run, and stop its work")
    .argument(...RUN_ARGUMENT)
    .action((id: string, _, command: Command) =>
      inSession(command, async (session) => showRun(session, await (await decisions()).cancelRun(session.app, id))),
    );
}

export function addDecisionCommands(program: Command): void {
  program
    .command("approve")
    .helpGroup(GROUPS.everyday)
    .description("pass the gate that waits for a person, and go on")
    .argument(...RUN_ARGUMENT)
    .option("--patch-sha256 <hash>", "only if the patch is still this one")
    .action((id: string, { patchSha256 }: { patchSha256?: string }, command: Command) =>
      inSession(command, async (session) => {
        const { run_id } = await (await decisions()).approveRun(session.app, id, { patch_sha256: patchSha256 });
        await follow(session, run_id);
      }),
    );

  program
    .command("reject")
    .helpGroup(GROUPS.everyday)
    .description("turn down a patch that waits for a person")
    .argument(...RUN_ARGUMENT)
    .option("--note <text>", "why")
    .action((id: string, { note }: { note?: string }, command: Command) =>
      inSession(command, async (session) =>
        showRun(session, await (await decisions()).rejectRun(session.app, id, { note })),
      ),
    );

  addCancelAndResume(program);

  const mission = program
    .command("mission", { hidden: true })
    .description("other names for list, status, cancel and resume");
  addListAndStatus(mission);
  addCancelAndResume(mission);
}
