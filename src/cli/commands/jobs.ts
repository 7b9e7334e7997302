import type { Command } from "commander";
import { UserError } from "../../core/errors.js";
import { follow, givenFile, showOutcome, showRun } from "../follow.js";
import { GROUPS } from "../groups.js";
import { RUN_ARGUMENT, seconds } from "../options.js";
import { renderRunList } from "../render/run.js";
import { inSession, interruption } from "../session.js";
import { inert, paint, printError, printJson } from "../terminal.js";
import { checkRepeatedArguments, JOB_ARGUMENT, type RepeatedFlags } from "./decisions.js";
import { addPrivacyCommands } from "./privacy.js";
import { addRecordCommands } from "./records.js";

const EXIT_JOB_ERROR = 2;

interface StartFlags {
  fake?: boolean;
  watch?: boolean;
  maxSeconds?: number;
  testTimeout?: number;
  sandbox?: string;
}

const watching = () => import("../../app/jobs/watch.js");

/** Scripts around `start` tell a job that cannot start from one that failed. */
function asJobError(error: unknown, command: Command): void {
  if (!(error instanceof UserError) || interruption.signal.aborted) throw error;
  printError(error.notice);
  if (command.optsWithGlobals().json) printJson({ error: error.notice });
  process.exitCode = EXIT_JOB_ERROR;
}

function addStart(program: Command): void {
  program
    .command("start")
    .helpGroup(GROUPS.jobs)
    .description("run a job: get a patch, prove it, and have it audited and reviewed")
    .argument("<job>", "the job file")
    .option("--fake", "go through every step offline, with stand-ins that prove nothing")
    .option("--watch", "wait out quota pauses, as `watch` does")
    .option("--max-seconds <n>", "the limit on the run's working time", seconds)
    .option("--test-timeout <seconds>", "the limit for one suite (default: 900)", seconds)
    .option("--sandbox <name>", "bubblewrap, docker or seatbelt (default: the platform's own)")
    .action((job: string, { fake, watch, maxSeconds, testTimeout, sandbox }: StartFlags, command: Command) =>
      inSession(command, async (session) => {
        const { createJobRun } = await import("../../app/jobs/start.js");
        const proof = { sandbox, test_timeout_seconds: testTimeout };
        const { run_id } = await createJobRun(session.app, { file: await givenFile(job), fake, maxSeconds, proof });
        if (watch) await showOutcome(session, await (await watching()).watchRun(session.app, run_id));
        else await follow(session, run_id);
      }).catch((error) => asJobError(error, command)),
    );
}

function addWatch(program: Command): void {
  program
    .command("watch")
    .helpGroup(GROUPS.jobs)
    .description("drive a run through its quota pauses, until it ends or needs a person")
    .argument(...RUN_ARGUMENT)
    .argument(...JOB_ARGUMENT)
    .option("--fake", "only if the run is a fake one")
    .option("--all", "every run in the store that was cut off or waits for quota")
    .action((id: string, job: string | undefined, flags: RepeatedFlags & { all?: boolean }, command: Command) =>
      inSession(command, async (session) => {
        const { watchAll, watchRun } = await watching();
        if (!flags.all)
          return showOutcome(
            session,
            await watchRun(session.app, await checkRepeatedArguments(session, id, job, flags)),
          );
        if (command.args.length > 0) throw new UserError("bad-usage", "--all takes no run.", "Give one or the other.");
        const runs = await watchAll(session.app);
        await session.show({ runs }, () => (runs.length > 0 ? renderRunList(runs) : "No run is waiting."));
        process.exitCode = runs.some(({ status }) => status === "failed" || status === "running") ? 1 : 0;
      }),
    );
}

export function addJobCommands(program: Command): void {
  program
    .command("init")
    .helpGroup(GROUPS.jobs)
    .description("write a job file to start from")
    .argument("<file>", "where to write it")
    .option("--repository <dir>", "the job's repository (default: this checkout)")
    .action((file: string, { repository }: { repository?: string }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const written = await (await import("../../app/jobs/job-file.js")).initJob(app, file, repository);
        const next = paint("cyan", inert(`repopilot doctor --job ${file}`));
        await show(written, () => `Wrote ${inert(written.path)}\nNext: fill it in, then ${next}`);
      }),
    );

  addStart(program);
  addWatch(program);

  program
    .command("migrate-legacy")
    .helpGroup(GROUPS.jobs)
    .description("make a run from a shell script's checkpoint")
    .argument("<job>", "the job file")
    .argument("<checkpoint>", "a JSON object, or KEY=value lines")
    .option("--fake", "make it a fake run")
    .action((job: string, checkpoint: string, { fake }: { fake?: boolean }, command: Command) =>
      inSession(command, async (session) => {
        const { migrateLegacy } = await import("../../app/jobs/legacy.js");
        await showRun(
          session,
          await migrateLegacy(session.app, await givenFile(job), await givenFile(checkpoint), fake),
        );
      }),
    );

  addRecordCommands(program);
  addPrivacyCommands(program);
}
