import { type Command, Option } from "commander";
import { VERDICT_EXIT_CODES } from "../../core/proof.js";
import { GROUPS } from "../groups.js";
import { readInput } from "../input.js";
import { RUN_ARGUMENT } from "../options.js";
import { renderCoverage, renderExplanation, renderTestExplanation } from "../render/why.js";
import { type Format, showVerdict } from "../report.js";
import { inSession } from "../session.js";

const why = () => import("../../app/runs/why.js");

export function addWhyCommands(program: Command): void {
  program
    .command("why")
    .helpGroup(GROUPS.everyday)
    .description("show the evidence behind a run's verdict")
    .argument(...RUN_ARGUMENT)
    .addOption(new Option("--format <name>", "print the run's report in this form").choices(["markdown", "sarif"]))
    .action((id: string, { format }: { format?: Format }, command: Command) =>
      inSession(command, async (session) => {
        const explanation = await (await why()).explainRun(session.app, id);
        if (format) await showVerdict(session, explanation, format);
        else await session.show(explanation, () => renderExplanation(explanation));
      }),
    );

  program
    .command("why-test-failed")
    .helpGroup(GROUPS.runs)
    .description("tell new failures from old ones, with their output")
    .argument(...RUN_ARGUMENT)
    .option("--test <name>", "only this test: its ID, its file or its last name")
    .action((id: string, { test }: { test?: string }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const explanation = await (await why()).explainTests(app, id, test);
        await show(explanation, () => renderTestExplanation(explanation));
        if (explanation.classification === "INCONCLUSIVE") process.exitCode = VERDICT_EXIT_CODES.INCONCLUSIVE;
      }),
    );

  program
    .command("coverage")
    .helpGroup(GROUPS.runs)
    .description("show which written requirements a run's tests bear out")
    .argument(...RUN_ARGUMENT)
    .requiredOption("--requirements <file>", "the requirements, each with its tests")
    .action((id: string, { requirements }: { requirements: string }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const coverage = await (await why()).coverRequirements(app, id, {
          name: requirements,
          bytes: await readInput(requirements),
        });
        await show(coverage, () => renderCoverage(coverage));
        if (coverage.acceptance !== "ACCEPTANCE_MAPPED_ALL")
          process.exitCode = VERDICT_EXIT_CODES[coverage.reason ? "INCONCLUSIVE" : "FAIL"];
      }),
    );
}
