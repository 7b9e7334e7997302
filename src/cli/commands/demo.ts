import { type Command, Option } from "commander";
import type { DemoLanguage, DemoScene } from "../../app/setup/demo.js";
import { GROUPS } from "../groups.js";
import { renderAttempt } from "../render/attempt.js";
import { renderDiff } from "../render/diff.js";
import { renderRun, shortId } from "../render/run.js";
import { inSession } from "../session.js";
import { indent, paint, stopProgress } from "../terminal.js";

interface DemoFlags {
  directory?: string;
  language: DemoLanguage;
  tournament?: boolean;
}

const TITLES = {
  cheat: "1. A patch that makes the tests pass by changing what they expect",
  honest: "2. A patch that fixes the bug",
};

function renderScene({ name, diff, attempt }: DemoScene): string {
  const changedLines = renderDiff(diff).split("\n").slice(1).join("\n");
  return `${paint("bold", TITLES[name])}\n\n${indent(changedLines, 3)}\n\n${indent(renderAttempt(attempt), 3)}\n\n`;
}

export function addDemoCommand(program: Command): void {
  program
    .command("demo")
    .helpGroup(GROUPS.everyday)
    .description("see a cheating patch caught and an honest one proven")
    .option("--directory <dir>", "a new or empty folder for the demo's repository")
    .addOption(new Option("--language <name>", "the demo's language").choices(["node", "python"]).default("node"))
    .option("--tournament", "see the best of three patches chosen")
    .action(({ directory, language, tournament }: DemoFlags, command: Command) =>
      inSession(command, async ({ app, json, show }) => {
        const { createDemoRepository, playDemo, playTournamentDemo } = await import("../../app/setup/demo.js");
        const folder = await createDemoRepository(app, language, directory);
        if (tournament) {
          const run = await playTournamentDemo(app, language, folder);
          await show({ directory: folder, ...run }, () => `The repository is ${folder}\n\n${renderRun(run)}`);
          process.exitCode = run.exit_code;
          return;
        }
        const scenes: DemoScene[] = [];
        for await (const scene of playDemo(app, language, folder)) {
          scenes.push(scene);
          await stopProgress();
          if (!json) process.stdout.write(renderScene(scene));
        }
        const [cheat, honest] = scenes.map(({ attempt }) => attempt);
        const next = `repopilot apply ${shortId(honest?.run_id ?? "")}`;
        await show(
          { directory: folder, cheat, honest },
          () =>
            `The repository is ${folder}\nNext: ${paint("cyan", next)}, or ${paint("cyan", "repopilot verify")} in your own checkout`,
        );
        process.exitCode = scenes.at(-1)?.run.exit_code;
      }),
    );
}
