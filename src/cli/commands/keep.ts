import type { Command } from "commander";
import { decode } from "../../core/text.js";
import { GROUPS } from "../groups.js";
import { count, RUN_ARGUMENT } from "../options.js";
import { renderDiff } from "../render/diff.js";
import { inSession } from "../session.js";

export function addKeepCommand(program: Command): void {
  program
    .command("keep")
    .helpGroup(GROUPS.runs)
    .description("print the differences that --deep found as a patch of tests")
    .argument(...RUN_ARGUMENT)
    .argument("[numbers...]", "only these differences", (text, earlier: number[] = []) => [...earlier, count(text)])
    .action((id: string, numbers: number[], _options, command: Command) =>
      inSession(command, async ({ app, json, show }) => {
        const kept = await (await import("../../app/runs/keep.js")).keepAsTests(app, id, numbers);
        if (json || process.stdout.isTTY) await show({ ...kept, diff: decode(kept.diff) }, () => renderDiff(kept.diff));
        else process.stdout.write(kept.diff);
      }),
    );
}
