import type { Command } from "commander";
import type { Explanation } from "../../app/why.js";
import { firstLine, listed } from "../../core/text.js";
import { GROUPS } from "../groups.js";
import { RUN_ARGUMENT } from "../options.js";
import { renderRun } from "../render/run.js";
import { inSession } from "../session.js";
import { inert, table } from "../terminal.js";

function renderExplanation(why: Explanation): string {
  const attempt = why.attempts.at(-1);
  const rows = [
    ["request", why.task_sha256, firstLine(why.task)],
    ["base", why.base_commit, why.repository],
    ...(attempt ? [["patch", attempt.patch_sha256, listed(attempt.changed_files)]] : []),
    ...why.suites.map(({ name, tree, passed, failed, skipped }) => [
      name,
      tree,
      `${passed} passed, ${failed} failed, ${skipped} skipped`,
    ]),
  ];
  return `${table(rows.map(([name = "", hash = "", text = ""]) => [name, hash.slice(0, 12), inert(text)]))}\n\n${renderRun(why)}`;
}

export function addWhyCommands(program: Command): void {
  program
    .command("why")
    .helpGroup(GROUPS.everyday)
    .description("show the evidence behind a run's verdict")
    .argument(...RUN_ARGUMENT)
    .action((id: string, _, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const why = await (await import("../../app/why.js")).explainRun(app, id);
        await show(why, () => renderExplanation(why));
      }),
    );
}
