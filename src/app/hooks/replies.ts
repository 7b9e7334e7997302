// What a verdict comes to when an agent stops: who is told, and what.
import { isAccepting } from "../../core/proof.js";
import { clip, firstLine, listed, plural } from "../../core/text.js";
import type { AttemptView } from "../runs/views.js";
import type { Reply } from "./hosts.js";

const MOST_ROUNDS = 3;
const MOST_DETAIL = 1500;
const WAY_OUT =
  "Mend the code, and leave the tests as they are. If you cannot, or if a test is wrong, change nothing more and say so: you may then stop, and the person will be told.";

const command = (name: string, runId: string) => `\`repopilot ${name} ${runId.slice(0, 8)}\``;

export function notChecked(cause: string): Reply {
  return { toPerson: `RepoPilot has NOT checked these changes: ${firstLine(cause, 400)}` };
}

/** The agent was sent back, and stopped again with nothing changed. */
export function gaveUp(runId: string): Reply {
  return { toPerson: `RepoPilot: FAIL. The agent has stopped without mending it. See ${command("status", runId)}.` };
}

/** `rounds` is how often in a row the agent has been sent back. */
export function replyTo({ verdict, reasons, tests, not_run, run_id }: AttemptView, rounds: number): Reply {
  const why = clip(reasons.map(({ message }) => message).join("\n\n"), MOST_DETAIL);
  if (reasons.some(({ code }) => code === "empty-patch")) return {};
  if (verdict && isAccepting(verdict)) {
    const fixed = tests?.fixed.length ? `, and it fixed ${listed(tests.fixed)}` : "";
    const left = not_run.length > 0 ? ` Not run: ${clip(listed(not_run.map(({ what }) => what)), 300)}.` : "";
    return {
      toPerson: `RepoPilot: ${verdict}. ${plural(tests?.passed_count ?? 0, "test")} passed${clip(fixed, 300)}.${left}`,
    };
  }
  if (verdict === "FAIL" && rounds < MOST_ROUNDS)
    return { toAgent: `RepoPilot ran the project's tests, and your changes break them.\n\n${why}\n\n${WAY_OUT}` };
  // Telling the agent what needs review would teach it how to avoid that.
  const meaning =
    verdict === "FAIL"
      ? `The agent was sent back ${MOST_ROUNDS} times.`
      : verdict === "NEEDS_REVIEW"
        ? "You must read these changes."
        : "These changes are NOT checked.";
  return { toPerson: `RepoPilot: ${verdict}. ${meaning}\n${why}\nSee ${command("status", run_id)}.` };
}
