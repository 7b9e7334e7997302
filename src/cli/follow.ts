import type { RunView } from "../app/views.js";
import { renderDiff } from "./render/diff.js";
import { renderRun } from "./render/run.js";
import type { Session } from "./session.js";
import { askPerson, inert, stopProgress } from "./terminal.js";

export function showRun({ show }: Session, run: RunView): Promise<void> {
  return show(run, () => renderRun(run));
}

/** Drives a run to its next stop and prints it. On a terminal, a patch that waits is shown and the person is asked. */
export async function follow(session: Session, id: string): Promise<void> {
  const { driveRun } = await import("../app/drive.js");
  const isInteractive = !session.json && process.stdin.isTTY && process.stdout.isTTY;
  let run = await driveRun(session.app, id);
  while (isInteractive && run.state === "AWAITING_APPROVAL" && (await decide(session, run))) {
    run = await driveRun(session.app, id);
  }
  await showRun(session, run);
  process.exitCode = run.exit_code;
}

/** False if the person leaves it for later. */
async function decide({ app }: Session, run: RunView): Promise<boolean> {
  const [{ getDiff }, { approveRun, rejectRun }] = await Promise.all([
    import("../app/runs.js"),
    import("../app/decisions.js"),
  ]);
  const { diff, patch_sha256 } = await getDiff(app, run.run_id);
  await stopProgress();
  process.stdout.write(`${inert(run.attempts.at(-1)?.summary ?? "")}\n\n${renderDiff(diff)}\n\n`);
  const answer = (await askPerson("Run this patch in the sandbox? [y]es, [r]eject, or Enter to decide later: ")) ?? "";
  const action = /^y/i.test(answer) ? approveRun : /^r/i.test(answer) ? rejectRun : undefined;
  await action?.(app, run.run_id, { patch_sha256 });
  return action !== undefined;
}
