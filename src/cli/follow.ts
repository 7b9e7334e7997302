import type { GivenFile } from "../app/runs/specs.js";
import type { RunView } from "../app/runs/views.js";
import { readInput } from "./input.js";
import { renderAttempt } from "./render/attempt.js";
import { renderDiff } from "./render/diff.js";
import { renderRun } from "./render/run.js";
import type { Session } from "./session.js";
import { askPerson, inert, stopProgress } from "./terminal.js";

export async function givenFile(name: string): Promise<GivenFile> {
  return { name, bytes: await readInput(name) };
}

export function showRun({ show }: Session, run: RunView): Promise<void> {
  return show(run, () => renderRun(run));
}

/** For a command that drove the run, and so exits as the run came out. */
export async function showOutcome(session: Session, run: RunView): Promise<void> {
  await showRun(session, run);
  process.exitCode = run.exit_code;
}

/** Drives a run to its next stop and prints it. On a terminal, a patch that waits is shown and the person is asked. */
export async function follow(session: Session, id: string): Promise<void> {
  const { driveRun } = await import("../app/runs/drive.js");
  const isInteractive = !session.json && process.stdin.isTTY && process.stdout.isTTY;
  let run = await driveRun(session.app, id);
  while (isInteractive && run.state === "AWAITING_APPROVAL" && (await decide(session, run))) {
    run = await driveRun(session.app, id);
  }
  await showOutcome(session, run);
}

/** False if the person leaves it for later. */
async function decide({ app }: Session, run: RunView): Promise<boolean> {
  const [{ getDiff }, { approveRun, rejectRun, requestRunChanges }] = await Promise.all([
    import("../app/runs/runs.js"),
    import("../app/runs/decisions.js"),
  ]);
  const { diff, patch_sha256 } = await getDiff(app, run.run_id);
  const [earlier, last] = [run.attempts.at(-2), run.attempts.at(-1)];
  await stopProgress();
  if (earlier?.verdict) process.stdout.write(`${renderAttempt(earlier)}\n\nAttempt ${last?.number}: `);
  process.stdout.write(`${inert(last?.summary ?? "")}\n\n${renderDiff(diff)}\n\n`);
  const canChange = run.agent !== "replay";
  const choices = `[y]es, ${canChange ? "[c]hange it, " : ""}[r]eject, or Enter to decide later`;
  const answer = (await askPerson(`Run this patch in the sandbox? ${choices}: `))?.toLowerCase() ?? "";
  const note = canChange && /^c(hange)?$/.test(answer) && (await askPerson("What should change? "));
  if (note) await requestRunChanges(app, run.run_id, { patch_sha256, note });
  else if (/^y(es)?$/.test(answer)) await approveRun(app, run.run_id, { patch_sha256 });
  else if (/^r(eject)?$/.test(answer)) await rejectRun(app, run.run_id, { patch_sha256 });
  else return false;
  return true;
}
