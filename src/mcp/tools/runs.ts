import { z } from "zod";
import { getDiff } from "../../app/runs/runs.js";
import type { RunView } from "../../app/runs/views.js";
import { getAllowedRun, startRun, type ToolHost, verifyPatch } from "../../app/server/agent-tools.js";
import { awaitStop } from "../../app/server/following.js";
import { redact } from "../../core/secrets.js";
import { decode } from "../../core/text.js";
import { shortened } from "../shorten.js";
import { defineTool, EFFECTS } from "../tool.js";
import { Attempt, checkout, Judged, Run, strictness } from "./run-fields.js";

const whole = (id: string) => `\`repopilot status ${id} --json\` and \`repopilot diff ${id}\` print all of it.`;

function present({ background }: ToolHost, run: RunView, diff?: string) {
  const shown = Run.parse({ ...run, progress: background.progressOf(run.run_id), diff, notes: [] });
  return shortened(shown, whole(run.run_id));
}

export const runTools = [
  defineTool({
    name: "verify_patch",
    title: "Prove a patch",
    description:
      "Judges a change by running the project's tests in a sandbox, before and after it, where the change cannot alter them. Call it before you say that work is done. With no patch or revision it judges the checkout's uncommitted changes against HEAD. It never changes the checkout. " +
      "PASS and PASS_WITH_PRE_EXISTING_FAILURES: a test was fixed and none broke. NO_REGRESSION: nothing broke, but no test shows a fix. FAIL: mend what `reasons` names and call again. NEEDS_REVIEW: tests cannot settle it, so tell the user why and do not work around it. REFUSED and INCONCLUSIVE: nothing is proven. Whatever the verdict, tell the user what `not_run` and `edited_tests` list. Needs a server started with --run.",
    annotations: EFFECTS.runsCode,
    input: {
      patch: z.string().optional().describe("A unified diff against HEAD"),
      revision: z.string().optional().describe("Committed work: a commit, or a range such as main...HEAD"),
      ...strictness,
      ...checkout,
    },
    output: Judged,
    async call(host, input) {
      const attempt = Attempt.parse(await verifyPatch(host, input));
      return shortened(attempt, whole(attempt.run_id));
    },
  }),
  defineTool({
    name: "start_run",
    title: "Hand a task to another agent",
    description:
      "Has another model or agent write a patch for a task in a copy of the checkout, and proves it. It returns at once; follow it with get_run. Only a person can approve or apply the patch. It may cost money, and needs a server started with --allow-live-provider. To prove your own change, use verify_patch.",
    annotations: EFFECTS.actsOutside,
    input: {
      task: z.string(),
      agent: z.string().default("model").describe("model (the built-in agent), auto, or a provider such as codex"),
      allow_write: z
        .array(z.string())
        .optional()
        .describe("Files, folders and globs that the patch may change, within the server's --allow-write"),
      include_uncommitted: z.boolean().optional().describe("Make uncommitted changes part of the base"),
      ...strictness,
      ...checkout,
    },
    output: Run,
    call: async (host, input) => present(host, await startRun(host, input)),
  }),
  defineTool({
    name: "get_run",
    title: "Read a run",
    description: "Gives a run's state and the verdict on each of its patches. Use it to follow start_run.",
    annotations: EFFECTS.readsCheckout,
    input: {
      run_id: z.string().describe("A run's ID, its first characters, or `last`"),
      wait_seconds: z.number().min(0).max(50).default(0).describe("Wait this long for a running run to stop"),
      include_diff: z.boolean().optional().describe("Also give the last patch"),
    },
    output: Run,
    async call(host, { run_id, wait_seconds, include_diff }) {
      const run = await awaitStop(host.app, (await getAllowedRun(host, run_id)).run_id, wait_seconds);
      const last = include_diff ? run.attempts.at(-1) : undefined;
      return present(host, run, last && redact(decode((await getDiff(host.app, run.run_id, last.number)).diff)));
    },
  }),
];
