import { type Command, Option } from "commander";
import type { ExportFormat } from "../../app/runs/export.js";
import { decode, firstLine } from "../../core/text.js";
import { showRun } from "../follow.js";
import { GROUPS } from "../groups.js";
import { count, RUN_ARGUMENT } from "../options.js";
import { renderDiff } from "../render/diff.js";
import { renderRunList } from "../render/run.js";
import { inSession } from "../session.js";
import { inert, table } from "../terminal.js";

const runs = () => import("../../app/runs/runs.js");

export function addListAndStatus(parent: Command): void {
  parent
    .command("list")
    .helpGroup(GROUPS.everyday)
    .description("list this checkout's runs, newest first")
    .option("--all", "those of every checkout, and archived ones")
    .option("--limit <n>", "at most this many", count, 50)
    .action(({ all, limit }: { all?: boolean; limit: number }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const { listRuns, repositoryHere } = await runs();
        const found = await listRuns(app, {
          repository: all ? undefined : await repositoryHere(app),
          includeArchived: all,
          limit,
        });
        await show({ runs: found }, () => renderRunList(found));
      }),
    );

  parent
    .command("status")
    .helpGroup(GROUPS.everyday)
    .description("show a run, and what it can do next")
    .argument(...RUN_ARGUMENT)
    .action((id: string, _, command: Command) =>
      inSession(command, async (session) => showRun(session, await (await runs()).getRun(session.app, id))),
    );
}

export function addRunCommands(program: Command): void {
  addListAndStatus(program);

  program
    .command("diff")
    .helpGroup(GROUPS.everyday)
    .description("print a run's patch")
    .argument(...RUN_ARGUMENT)
    .option("--attempt <n>", "that of an earlier attempt", count)
    .action((id: string, { attempt }: { attempt?: number }, command: Command) =>
      inSession(command, async ({ app, json, show }) => {
        const found = await (await runs()).getDiff(app, id, attempt);
        // Piped, it is the exact bytes, for `git apply`.
        if (json || process.stdout.isTTY)
          await show({ ...found, diff: decode(found.diff) }, () => renderDiff(found.diff));
        else process.stdout.write(found.diff);
      }),
    );

  program
    .command("export")
    .helpGroup(GROUPS.runs)
    .description("print a run's patch for `git am`, or the body of its pull request")
    .argument(...RUN_ARGUMENT)
    .addOption(new Option("--format <name>", "what to print").choices(["patch", "markdown"]).default("patch"))
    .action((id: string, { format }: { format: ExportFormat }, command: Command) =>
      inSession(command, async ({ app, json, show }) => {
        const bytes = await (await import("../../app/runs/export.js")).exportRun(app, id, format);
        if (json || process.stdout.isTTY) await show({ format, text: decode(bytes) }, () => inert(decode(bytes)));
        else process.stdout.write(bytes);
      }),
    );

  for (const name of ["events", "replay"]) {
    program
      .command(name, { hidden: name === "replay" })
      .helpGroup(GROUPS.runs)
      .description("print a run's events, after checking their hash chain")
      .argument(...RUN_ARGUMENT)
      .action((id: string, _, command: Command) =>
        inSession(command, async ({ app, show }) => {
          const found = await (await runs()).getEvents(app, id);
          const row = ({ seq, at, type, data }: (typeof found.events)[number]) => {
            return [
              String(seq),
              at,
              type,
              String(data.to ?? ""),
              inert(firstLine([data.verdict, data.reason].filter(Boolean).join(" "))),
            ];
          };
          await show(found, () => table(found.events.map(row)));
        }),
      );
  }
}
